"""The tools that we know by name: the harnesses' built-ins and the playground's own."""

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

# The few of our own that derivation gets wrong. name: (running, done, action)
OWN_WORDING = {
    "ask_user": ("Waiting for your answers", "Asked you some questions", "asking you some questions"),
    "request_input": ("Waiting for your answers", "Asked you some questions", "asking you some questions"),
    "commit_revision": ("Saving changes", "Saved changes", "saving changes"),
    "inspect_page_structure": (
        "Inspecting a page's structure",
        "Inspected a page's structure",
        "inspecting a page's structure",
    ),
    "test_run": ("Testing the agent", "Tested the agent", "testing the agent"),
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
