// Loaded only after Sign out. A sign-in that merely expired keeps its drafts.
import { forgetDrafts } from "./memory.js";

forgetDrafts();
