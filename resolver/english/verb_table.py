"""The verbs, by what they do and by how often the same word is a noun. To add a verb, add it here."""

from enum import Enum, IntEnum, auto


class Effect(Enum):
    READS = auto()
    COMPUTES = auto()
    """Works something out and changes nothing."""
    WRITES = auto()
    """Changes something or acts on the world. When in doubt, a verb goes here."""


class Use(IntEnum):
    VERB = 0
    """Hardly ever a noun: `delete`."""
    MOSTLY_VERB = 1
    """A noun only where the name has a verb already: `update`."""
    EITHER = 2
    """A verb wherever nothing likelier stands: `search`, `export`."""
    MOSTLY_NOUN = 3
    """A verb only at the front, and before an object: `schedule`."""
    NOUN = 4
    """A verb only before a word such as "a", or beside another verb: `order`."""


TABLE = {
    (Effect.READS, Use.VERB): """
        browse describe discover enumerate examine explore fetch find get inspect locate obtain observe peek
        retrieve seek
    """,
    (Effect.READS, Use.MOSTLY_VERB): "read show look-up",
    (Effect.READS, Use.EITHER): "check crawl download list lookup preview query recall scrape search view",
    (Effect.READS, Use.MOSTLY_NOUN): """
        count display filter look monitor poll probe research see stream tail trace watch
    """,
    (Effect.COMPUTES, Use.VERB): """
        analyse analyze ask assess autocomplete calculate categorize classify compare decode decompile decrypt
        deduce derive detect determine diagnose differentiate disassemble divide encode explain geolocate identify
        infer interpret investigate listen multiply paraphrase predict proofread recognize recommend reflect
        rephrase simplify solve subtract suggest summarise summarize think tokenize transcribe translate traverse
        understand validate visualise visualize wait
    """,
    (Effect.COMPUTES, Use.EITHER): "aggregate convert extract geocode lint parse ping reverse-geocode verify",
    (Effect.COMPUTES, Use.MOSTLY_NOUN): """
        audit compute diff estimate forecast inquire match measure plot rank reason review sample
    """,
    (Effect.WRITES, Use.VERB): """
        abandon abort accept acknowledge acquire activate add adjust adopt allocate alter amend animate annotate
        announce anonymize append apply appoint approve arrange assemble assign attach attest authenticate
        authorise authorize automate begin bind borrow bring buy calibrate cancel certify choose collapse combine
        compile compose compress concatenate configure confirm consolidate consume contribute convene create
        customise customize deactivate deallocate deauthorize decide declare decommission decompress decrease
        decrement dedupe deduct deduplicate define delete delist deliver demote deny deprecate deprovision dequeue
        deregister deselect destroy detach disable disallow disapprove disarm disassociate disburse discard
        disconnect discontinue dismiss dispose dissociate distribute do donate eject elevate eliminate emit
        emulate enable encrypt enforce engage enhance enlarge enqueue enrich enrol enroll ensure enter erase
        escalate establish evaluate evict exclude execute expand expel expire expose expunge extend finalise
        finalize flatten forget freeze fulfil fulfill generate give go hibernate hide ignore impersonate implement
        improve include ingest initialise initialize initiate inject instantiate integrate interact introduce
        invalidate invest invoke isolate kill lend liquidate maintain manage manipulate maximize memorize migrate
        minimize mitigate modify mutate navigate nominate normalize notify nuke obliterate offload omit operate
        optimise optimize orchestrate organise organize overwrite perform persist personalize populate postpone
        prepare prepend prevent prioritize proceed produce promote propagate propose protect provide prune publish
        purge put raise react reactivate rearrange reassign rebuild receive reclaim recompute reconcile
        reconfigure reconnect recover recreate redact redeem redeliver redeploy redo reduce refactor refine refuse
        regenerate reimburse reindex reinstall reinstate reject rejoin relocate remediate remember remind remove
        rename renew reopen reorder reorganize replace replicate reprioritize republish reschedule rescind resend
        reshape resize resolve respond restrict resubmit retain retire retract reuse revalidate revert revise
        revive revoke rewind rewrite rotate sanitize save seal sell send serialize settle shorten shred shrink
        simulate spawn speak specify submit subscribe suppress suspend synchronize synthesize take teach tell
        terminate truncate uncheck undo unlike unzip upsert upscale vacate withdraw write
        back-up clean-up log-out roll-back set-up shut-down spin-up tear-down turn-off turn-on kick-off
    """,
    (Effect.WRITES, Use.MOSTLY_VERB): """
        clear clone copy decline deploy destruct drop duplicate edit evolve flush increase increment insert install
        join make move mute overhaul patch pause reboot refresh register relaunch reload rerun reset restart
        restore resume retry shutdown snooze stop toggle trim update wipe
    """,
    (Effect.WRITES, Use.EITHER): """
        allow archive associate ban broadcast build capture change cherry-pick clean cleanup click close commit
        complete connect continue crop debug dispatch downgrade downvote drag draw embed eval exec export fill
        finish fix flip fold follow fork forward grant halt hover import init interrupt invite kick launch leave
        like load lock logout mark merge mint mount open override paste pay pin play post press print pull push
        rebase redirect render repair replay reply repost request retweet revamp rollback run scan scroll select
        set setup share sign skip split squash start swap swipe switch sync tap transfer transform trash trigger
        upgrade upload upvote use vacuum void
        check-in check-out log-in opt-in opt-out sign-in sign-out sign-up double-click right-click long-press
        double-tap hang-up
    """,
    (Effect.WRITES, Use.MOSTLY_NOUN): """
        advance answer arm backup bid blacklist block blur book bookmark boost boot bootstrap bump burn call cast
        charge chat checkout claim clip collect comment construct correct cut delegate deposit dial dim dispute
        downscale draft drain dub dump empty end exchange exit favorite favourite fire flag focus force format
        fund handle highlight hit hold index label learn lift link log login lower moderate nudge offboard onboard
        pack park pick place plan power process provision purchase quarantine queue quit rate record recycle
        refund release repeat reserve return reveal reverse ring roll rollout say scaffold scale schedule screen
        secure seed serve shift ship shuffle slide sort spend stage stake star stash step store supply tag test
        throw tick touch track trade train try tune turn tweet type visit vote wake whitelist wrap zip zoom
        follow-up
    """,
    (Effect.WRITES, Use.NOUN): """
        access alert bill branch bridge cache color contact control credit debit design document email fax file
        group host input invoice issue mail map mention message name note offer order output page phone pitch
        point price quote rent report route score snapshot text time trust
    """,
}

# Verbs that read better as others.
READS_AS = {
    "discover": "search for",
    "eval": "evaluate",
    "exec": "execute",
    "init": "initialize",
    "list": "check",
    "query": "look through",
    "rerun": "re-run",
    "backup": "back up",
    "checkout": "check out",
    "cleanup": "clean up",
    "login": "log in",
    "logout": "log out",
    "lookup": "look up",
    "rollback": "roll back",
    "rollout": "roll out",
    "setup": "set up",
    "shutdown": "shut down",
}

# Verbs that reach their object through a preposition: `reply_email` is "Replied to an email".
TAKES = {
    "chat": "with",
    "comment": "on",
    "go": "to",
    "hover": "over",
    "inquire": "about",
    "interact": "with",
    "listen": "to",
    "look": "at",
    "navigate": "to",
    "react": "to",
    "reply": "to",
    "respond": "to",
    "think": "about",
    "vote": "on",
    "wait": "for",
}

IRREGULAR_PAST = """
    begin:began bid:bid bind:bound bring:brought broadcast:broadcast build:built buy:bought cast:cast choose:chose
    cut:cut do:did draw:drew find:found forecast:forecast forget:forgot freeze:froze get:got give:gave go:went
    hang:hung hide:hid hit:hit hold:held input:input leave:left lend:lent make:made output:output
    override:overrode overwrite:overwrote pay:paid proofread:proofread put:put quit:quit read:read rewind:rewound
    ring:rang run:ran say:said see:saw seek:sought sell:sold send:sent set:set shrink:shrank shut:shut speak:spoke
    spend:spent spin:spun split:split take:took teach:taught tear:tore tell:told think:thought throw:threw
    understand:understood wake:woke withdraw:withdrew write:wrote
"""

# Longer verbs that double their last letter. Those of one syllable (`stop`, `pin`) do so by rule.
DOUBLED = """
    begin bootstrap cancel commit control debug dial embed emit enrol expel forget format fulfil infer input label
    omit output quit submit transfer
"""

# `un` and `re` make a new verb of any that writes, but these are other words.
NOT_DERIVED = "recollect remark repress resign resort"
