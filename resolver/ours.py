"""The tools that we know by name: the harnesses' built-ins, the playground's own, and those of a terminal."""

from resolver.english import table

# name: (running, done)
BUILTINS = {
    "bash": ("Running a command", "Ran a command"),
    "read": ("Reading a file", "Read a file"),
    "write": ("Writing a file", "Wrote a file"),
    "edit": ("Editing a file", "Edited a file"),
    "ls": ("Listing files", "Listed files"),
    "glob": ("Looking for files", "Looked for files"),
    "grep": ("Searching files", "Searched files"),
    "task": ("Running a sub-task", "Ran a sub-task"),
    "todowrite": ("Updating its task list", "Updated its task list"),
    "todoread": ("Reading its task list", "Read its task list"),
    "webfetch": ("Fetching a web page", "Fetched a web page"),
    "websearch": ("Searching the web", "Searched the web"),
    "notebookedit": ("Editing a notebook", "Edited a notebook"),
    "notebookread": ("Reading a notebook", "Read a notebook"),
    "bashoutput": ("Reading a command's output", "Read a command's output"),
    "killshell": ("Stopping a command", "Stopped a command"),
    "skill": ("Using a skill", "Used a skill"),
    "toolsearch": ("Searching for tools", "Searched for tools"),
    "enterplanmode": ("Starting to plan", "Started to plan"),
    "exitplanmode": ("Leaving plan mode", "Left plan mode"),
    "askuserquestion": ("Asking you some questions", "Asked you some questions"),
}

# What other harnesses call the same tools.
BUILTIN_ALIASES = {
    "agent": "task",
    "apply_patch": "edit",
    "editing files": "edit",
    "exec_command": "bash",
    "find": "glob",
    "killbash": "killshell",
    "multiedit": "edit",
    "shell": "bash",
    "terminal": "bash",
}

OWN_TOOLS = table(
    """
    search_notes list_pages read_page inspect_page_structure create_page move_page append_to_page add_blocks
    update_block delete_block create_database update_database describe_database list_db_views create_property
    update_property create_row get_db_row update_row set_db_cell delete_row
    ask_user request_input request_connection discover_tools read_skill
    read_config query_workflows query_spans discover_triggers list_schedules list_subscriptions list_deliveries
    list_connections rename_session rename_agent commit_revision annotate_trace test_run test_subscription
    create_schedule remove_schedule pause_schedule resume_schedule
    create_subscription remove_subscription pause_subscription resume_subscription
    """
)

# The few of our own that derivation gets wrong. name: (running, done), and the action where it is not `running`
OWN_WORDING = {
    "ask_user": ("Waiting for your answers", "Asked you some questions", "asking you some questions"),
    "request_input": ("Waiting for your answers", "Asked you some questions", "asking you some questions"),
    "commit_revision": ("Saving changes", "Saved changes"),
    "inspect_page_structure": ("Inspecting a page's structure", "Inspected a page's structure"),
    "test_run": ("Testing the agent", "Tested the agent"),
}

# What our tools' words are called on the page. An app's words are left alone.
GLOSSARY = {
    "agent": "the agent",
    "config": "the agent's setup",
    "db": "database",
    "revision": "changes",
    "revisions": "changes",
    "session": "this chat",
    "sessions": "chats",
    "span": "run",
    "spans": "runs",
    "subscription": "trigger",
    "subscriptions": "triggers",
    "trace": "run",
    "traces": "runs",
    "workflow": "agent",
    "workflows": "agents",
}
# What Claude Code and Codex have in a terminal. These words give no tool an identity.
# name, in lower case without underscores: (running, done)
TERMINAL_TOOLS = {
    # Codex
    "writestdin": ("Typing into a running command", "Typed into a running command"),
    "viewimage": ("Looking at an image", "Looked at an image"),
    "imagegeneration": ("Making an image", "Made an image"),
    "imagegen": ("Making an image", "Made an image"),
    "updateplan": ("Updating its task list", "Updated its task list"),
    "shellcommand": ("Running a command", "Ran a command"),
    "exec": ("Running a script", "Ran a script"),
    "jsrepl": ("Running JavaScript", "Ran JavaScript"),
    "jsreplreset": ("Resetting its JavaScript session", "Reset its JavaScript session"),
    "wait": ("Waiting for background work", "Waited for background work"),
    "sleep": ("Waiting a while", "Waited a while"),
    "spawnagent": ("Starting a subagent", "Started a subagent"),
    "spawnagentsoncsv": ("Starting a subagent for each row", "Started a subagent for each row"),
    "sendinput": ("Sending a message to a subagent", "Sent a message to a subagent"),
    "followuptask": ("Giving a subagent more work", "Gave a subagent more work"),
    "waitagent": ("Waiting for a subagent", "Waited for a subagent"),
    "resumeagent": ("Resuming a subagent", "Resumed a subagent"),
    "interruptagent": ("Interrupting a subagent", "Interrupted a subagent"),
    "closeagent": ("Closing a subagent", "Closed a subagent"),
    "listagents": ("Listing subagents", "Listed subagents"),
    "requestpermissions": ("Asking for more permissions", "Asked for more permissions"),
    "listmcpresources": ("Listing apps' resources", "Listed apps' resources"),
    "listmcpresourcetemplates": ("Listing apps' resource templates", "Listed apps' resource templates"),
    "readmcpresource": ("Reading an app's resource", "Read an app's resource"),
    # Claude Code
    "listmcpresourcestool": ("Listing apps' resources", "Listed apps' resources"),
    "readmcpresourcetool": ("Reading an app's resource", "Read an app's resource"),
    "readmcpresourcedirtool": ("Listing an app's resources", "Listed an app's resources"),
    "refreshmcptools": ("Refreshing apps' tools", "Refreshed apps' tools"),
    "taskoutput": ("Reading a background task's output", "Read a background task's output"),
    "agentoutputtool": ("Reading a subagent's output", "Read a subagent's output"),
    "taskstop": ("Stopping a background task", "Stopped a background task"),
    "monitor": ("Starting to watch a command", "Started to watch a command"),
    "powershell": ("Running a PowerShell command", "Ran a PowerShell command"),
    "repl": ("Running a script", "Ran a script"),
    "slashcommand": ("Running a slash command", "Ran a slash command"),
    "lsp": ("Asking the language server", "Asked the language server"),
    "enterworktree": ("Moving into a worktree", "Moved into a worktree"),
    "exitworktree": ("Leaving a worktree", "Left a worktree"),
    "teamcreate": ("Creating a team of agents", "Created a team of agents"),
    "teamdelete": ("Deleting a team of agents", "Deleted a team of agents"),
    "croncreate": ("Scheduling a prompt", "Scheduled a prompt"),
    "crondelete": ("Removing a scheduled prompt", "Removed a scheduled prompt"),
    "cronlist": ("Listing scheduled prompts", "Listed scheduled prompts"),
    "schedulewakeup": ("Setting a time to go on", "Set a time to go on"),
    "remotetrigger": ("Working with remote triggers", "Worked with remote triggers"),
    "pushnotification": ("Sending you a notification", "Sent you a notification"),
    "structuredoutput": ("Giving its answer as data", "Gave its answer as data"),
    "workflow": ("Running a workflow", "Ran a workflow"),
    "artifact": ("Working with an artifact", "Worked with an artifact"),
    "projects": ("Working with a project", "Worked with a project"),
    "claudedesign": ("Working on a design", "Worked on a design"),
    "advisor": ("Asking an adviser model", "Asked an adviser model"),
}

# The argument that its row shows.
TERMINAL_KEYS = {
    "write_stdin": ("chars",),
    "spawn_agent": ("task_name", "message"),
    "send_input": ("message",),
    "exec": ("input",),
    "js_repl": ("input",),
    "SendMessage": ("summary", "to"),
    "todowrite": ("subject",),
}
