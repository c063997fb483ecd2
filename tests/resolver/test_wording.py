import pytest

from resolver import describe, describe_tool, says_it_writes
from resolver.english.verb_table import TABLE
from resolver.english.verbs import VERBS


def rows(text):
    return [tuple(cell.strip() for cell in line.split("|")) for line in text.strip().splitlines()]


READS = rows("""
    query_postgres                           | Ran a query on Acme postgres
    query_graphql                            | Ran an Acme GraphQL query
    list_users_with_optional_ban             | Checked Acme users with an optional ban
    events_list                              | Checked Acme events
    avatar_list                              | Checked Acme avatars
    listfiles                                | Checked Acme files
    users.lookupByEmail                      | Looked up Acme users by email
    jira_get_issue                           | Got an Acme Jira issue
    pull_request_read                        | Read an Acme pull request
    list_merge_requests                      | Checked Acme merge requests
    list_delete_jobs                         | Checked Acme delete jobs
    get_create_items_jobs                    | Got Acme create item jobs
    get_latest_update                        | Got the latest Acme update
    get_my_application                       | Got your Acme application
    get_me                                   | Got the current Acme user
    get_details_of_a_deal                    | Got details of an Acme deal
    get_project_s_settings                   | Got an Acme project's settings
    get_members_cards_by_id_member           | Got Acme member cards
    list_dashboards_with_optional_filters    | Checked Acme dashboards
    list_discussion_comments_legacy          | Checked Acme discussion comments
    list_tags_and_labels                     | Checked Acme tags and labels
    list_all_users_v2_users                  | Checked all Acme users
    list_charts_action                       | Checked Acme charts
    fetch_modified_or_new_objects            | Fetched modified or new Acme objects
    download_file_tool                       | Downloaded an Acme file
    get_users_id_status                      | Got an Acme user status
    post_lookup_by_id                        | Looked up an Acme post by ID
    list_unread                              | Checked unread Acme items
    beta_gets_network_bans                   | Got Acme network bans
    check_user_exists                        | Checked if a user exists
    search                                   | Searched Acme
    search_user                              | Searched for an Acme user
    image_search                             | Searched Acme images
    semantic_search                          | Ran an Acme semantic search
    list_allowed_directories                 | Checked allowed Acme directories
    list_of_regions                          | Checked Acme regions
    list_label                               | Checked Acme labels
    list_folder                              | Checked an Acme folder
    list_repos_accessible_to_the_user_access_token | Checked Acme repos accessible to the user access token
    get_teams_list                           | Got a list of Acme teams
    get_feature_detail                       | Got Acme feature details
    get_env_vars                             | Got Acme environment variables
    get_store_movement                       | Got an Acme store movement
    get_deleted_users                        | Got deleted Acme users
    get_branches_fetch_all                   | Fetched all Acme branches
    jobs_get_by_id                           | Got an Acme job by ID
    search_public_and_private                | Searched public and private Acme items
    search_filters_list                      | Checked Acme search filters
    searchConfluenceUsingCql                 | Searched Acme Confluence using CQL
    jira_search                              | Ran an Acme Jira search
    query_logs                               | Looked through Acme logs
    query                                    | Ran an Acme query
    API-query-data-source                    | Ran a query on an Acme data source
    browser_snapshot                         | Took a snapshot in the Acme browser
    get_all_events_for_the_currently_logged_in_user | Got all Acme events for the currently logged-in user
    filter_employee_list                     | Filtered an Acme employee list
    get_slots_info                           | Got Acme slot info
    get_role_based_access                    | Got role-based Acme access
    get_boards_by_id_board_by_field          | Got an Acme board
    extract                                  | Extracted data with Acme
    get_users_me                             | Got the current Acme user
    post_lookup_by_post_ids                  | Looked up Acme posts by post IDs
    get_a_list_of_who_s_out                  | Got an Acme list of who is out
    get_todays_posts                         | Got today's Acme posts
    web_search                               | Searched the web with Acme
""")

WRITES = rows("""
    delete_repository_with_force_option      | Deleted an Acme repository with a force option
    EXPORT_LIST_ITEMS                        | Exported Acme list items
    CLOSE_CHECK_RUN                          | Closed an Acme check run
    get_and_delete_user                      | Got and deleted an Acme user
    find_or_create_contact                   | Found or created an Acme contact
    create_update_contact                    | Created or updated an Acme contact
    webtests_createorupdate                  | Created or updated Acme webtests
    create_a_file_and_link_it_to_an_item     | Created an Acme file and linked it to an item
    search_and_book_flight                   | Searched and booked an Acme flight
    list_remove_member                       | Removed an Acme list member
    list_item_update                         | Updated an Acme list item
    query_execute                            | Executed an Acme query
    invite_revoke                            | Revoked an Acme invite
    update_script_include                    | Updated an Acme script include
    post_create_schedule                     | Created an Acme schedule
    chat.postMessage                         | Posted an Acme chat message
    pulls_create                             | Created an Acme pull
    delete_boards_by_id_board                | Deleted an Acme board
    delete_files_older_than_30_days          | Deleted Acme files older than 30 days
    delete                                   | Deleted from Acme
    write_query                              | Ran an Acme write query
    put_customer                             | Saved an Acme customer
    put_call_on_hold                         | Put an Acme call on hold
    delete_tag_relationships_campaigns       | Deleted Acme tag relationships with campaigns
    soft_delete_user                         | Soft-deleted an Acme user
    bulk_create_event                        | Created Acme events in bulk
    mark_notifications_read                  | Marked Acme notifications as read
    reply_email                              | Replied to an Acme email
    browser_press_key                        | Pressed a key in the Acme browser
    refresh_token                            | Refreshed an Acme token
    execute_sql                              | Executed SQL in Acme
    update                                   | Updated something in Acme
    click                                    | Clicked in Acme
    browser_evaluate                         | Evaluated something in the Acme browser
    browser_cookie_clear                     | Cleared cookies in the Acme browser
    create_update                            | Created an Acme update
    get_rid_of_user                          | Got rid of an Acme user
    list_users_then_email                    | Checked Acme users and emailed them
    find_one_and_update                      | Found one Acme item and updated it
    simulate_delete_user                     | Simulated deleting an Acme user
    stop_warming_up_an_ip                    | Stopped warming up an Acme IP
    delete_non_admin_users                   | Deleted Acme non-admin users
    delete_not_starred                       | Deleted Acme items not starred
    merge_branch_no_fast_forward             | Merged an Acme branch with no fast forward
    photo_id_delete                          | Deleted an Acme photo
    change_lead_status_cancelled             | Changed an Acme lead status to cancelled
    actions_run_trigger                      | Triggered an Acme action run
    create_room_via_post                     | Created an Acme room
    remind_me_about_tasks                    | Reminded you about Acme tasks
    http_delete                              | Sent an Acme HTTP DELETE request
    delete_memories_endpoint                 | Deleted Acme memories
    partial_update_of_an_insight             | Partially updated an Acme insight
    insert_table_action                      | Inserted an Acme table
    unpin_message                            | Unpinned an Acme message
    resend_invoice                           | Resent an Acme invoice
    turn_off_light                           | Turned off an Acme light
    vectorize_text                           | Vectorized Acme text
    screenshot_page                          | Took a screenshot of an Acme page
    remove_collaborator_from_organization_board | Removed an Acme collaborator from an organization board
""")

UNCLEAR_WRITES = """
    get_user_delete get_delete_user list_users_to_delete list_set_name list_move_cards show_drop_database
    get_posts_and_comment preview_delete query_run run_list export_list can_delete_user do_not_delete
    course_user_removal hdel email_user get_de\u200blete_user
    get_user_d\u0435lete get_d3lete_user get_de_lete_user get_user_autodelete get_dropdb read_before_deleting
    read_with_side_effects search_n_destroy dry_run_delete delete_user_dryrun would_delete_user test_send_email
    schedule_delete_user delete_no_backup n\u0435ver_delete
    delete_board_by_id_members get_user_by_id_ban screenshot_share BAN_GET_USER
""".split()  # noqa: SIM905


@pytest.mark.parametrize(("name", "done"), READS)
def test_a_read(name, done):
    assert describe_tool("acme", name).done == done
    assert not says_it_writes(name)


@pytest.mark.parametrize(("name", "done"), WRITES)
def test_a_write(name, done):
    assert describe_tool("acme", name).done == done
    assert says_it_writes(name)


@pytest.mark.parametrize("name", [*UNCLEAR_WRITES, "get_" + "long_" * 80 + "and_delete"])
def test_an_unclear_name_keeps_its_label_and_is_distrusted(name):
    call = describe_tool("acme", name)

    assert (call.has_verb, call.running, call.chip) == (False, call.done, "Acme")
    assert says_it_writes(name)


@pytest.mark.parametrize("name", ["order_status", "exchange_rate", "audit_log", "book_details", "directory_tree"])
def test_a_noun_is_not_taken_for_a_verb(name):
    assert not describe_tool("acme", name).has_verb
    assert not says_it_writes(name)


def test_a_deed_is_not_taken_for_a_gateways_app():
    assert describe_tool("acme", "all_delete__GET_ROWS").done.startswith("Deleted")
    assert describe_tool("composio", "CLOSE_GET_LEAD").done == "Got a Close lead"


def test_a_gateways_connection_does_not_hide_a_verb_at_the_end():
    assert says_it_writes("tools__composio__spondyr__SEARCH_FILTER_DELETE__c1")
    assert not says_it_writes("tools__composio__resend__LIST_AUDIENCES__c1")


@pytest.mark.parametrize(
    ("name", "done"),
    rows("""
        create_unique_index | Created a unique index
        create_hour         | Created an hour
        create_uuid         | Created a UUID
        send_sms            | Sent an SMS
        run_sql_query       | Ran an SQL query
        create_s3_bucket    | Created an S3 bucket
        create_saml_config  | Created a SAML config
        create_url          | Created a URL
        get_user_ids        | Got user IDs
        sampleLLM           | Sampled an LLM
        listPVCs            | Checked PVCs
        get_status          | Got a status
        get_billing         | Got billing
        get_metadata        | Got metadata
        get_people          | Got people
    """),
)
def test_articles_and_capitals(name, done):
    assert describe(name).done == done


@pytest.mark.parametrize(
    ("slug", "name", "done", "chip"),
    rows("""
        dolt     | move_dolt_branch | Moved a Dolt branch |
        memory   | delete_memory    | Deleted a memory    | Memory
        fetch    | fetch_html       | Fetched HTML        | Fetch
        arangodb | arango_insert    | Inserted something in Arangodb |
        fetch    | fetch            | Fetched data        | Fetch
        postgres | pg_drop_table    | Dropped a Postgres table |
        slackbot | rename_a_slack_channel | Renamed a Slack channel | Slackbot
        filesystem | move_file      | Moved a file        | Filesystem
        everything | get-sum        | Got a sum           | Everything
        gmail    | gmail_refresh_token | Refreshed a Gmail token |
        scrape-do | scrape_do_get_page | Got a Scrape Do page |
        x-search | x_search_papers  | Searched papers     | X Search
        x-purge  | x_purge_list     | Purged a list       | X Purge
        delete   | delete_list_item | Deleted a list item | Delete
    """),
)
def test_a_name_that_repeats_its_app(slug, name, done, chip):
    call = describe_tool(slug, name)

    assert (call.done, call.chip) == (done, chip)


@pytest.mark.parametrize(
    ("slug", "name", "done", "chip"),
    rows("""
        git        | git_status        | Ran git status                 |
        git        | git_add           | Ran git add                    |
        git        | git_diff_staged   | Ran git diff on staged changes |
        git        | git_create_branch | Created a Git branch           |
        git        | git_wisdom        | Wisdom                         | Git
        kubernetes | kubectl_apply     | Ran kubectl apply              | Kubernetes
        dev        | dockerComposeUp   | Ran docker compose up          | Dev
    """),
)
def test_a_tool_named_after_a_command_reads_as_that_command(slug, name, done, chip):
    call = describe_tool(slug, name)

    assert (call.done, call.chip) == (done, chip)


def test_a_label_has_its_own_action_and_failure():
    call = describe_tool("redis", "lpush")

    assert (call.action, call.failed) == ("using Lpush", "Lpush failed")


def test_a_title_gives_the_sentence_but_not_the_grant():
    call = describe_tool("redis", "lpush", title="Push to list (left)")

    assert (call.done, call.action) == ("Pushed to a Redis list", "pushing to a Redis list")
    assert call.grant_label == "Always allow using Lpush for this agent"


@pytest.mark.parametrize(
    ("name", "title", "done"),
    [
        ("delete_user", "Get a user", "Deleted an Acme user"),
        ("user_removal", "Get a user", "User removal"),
        ("xyz", "Get a user (and delete it)", "Xyz"),
    ],
)
def test_a_title_never_makes_a_read_of_a_write(name, title, done):
    assert describe_tool("acme", name, title=title).done == done


@pytest.mark.parametrize(
    ("word", "running", "done"),
    rows("""
        stop | stopping | stopped
        edit | editing | edited
        submit | submitting | submitted
        copy | copying | copied
        deploy | deploying | deployed
        see | seeing | saw
        fix | fixing | fixed
        undo | undoing | undid
        unset | unsetting | unset
        reset | resetting | reset
        re-send | re-sending | re-sent
        shutdown | shutting down | shut down
        double-tap | double-tapping | double-tapped
    """),
)
def test_both_tenses(word, running, done):
    assert VERBS[word][1:3] == (running, done)


def test_no_verb_is_listed_twice():
    words = [word for words in TABLE.values() for word in words.split()]

    assert sorted(words) == sorted(set(words))
