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
        browse describe discover enumerate examine explore fetch find gather get inspect introspect locate observe
        obtain peek retrieve seek
    """,
    (Effect.READS, Use.MOSTLY_VERB): "read show look-up",
    (Effect.READS, Use.EITHER): "check crawl download list lookup preview query recall scrape search view",
    (Effect.READS, Use.MOSTLY_NOUN): """
        count display filter look poll probe research see stream tail trace watch
    """,
    (Effect.READS, Use.NOUN): "monitor",
    (Effect.COMPUTES, Use.VERB): """
        analyse analyze approximate ask assess autocomplete brainstorm calculate categorize characterize clarify
        classify compare condense contemplate critique decode decompile decompose decrypt deduce derive detect
        determine diagnose differentiate disassemble distill divide elaborate encode explain extrapolate geolocate
        guess identify infer interpolate interpret investigate listen multiply paraphrase ponder predict proofread
        quantify recognize recommend reflect rephrase simplify solve spellcheck subtract suggest summarise summarize
        think tokenize transcribe translate transliterate traverse understand validate visualise visualize wait
    """,
    (
        Effect.COMPUTES,
        Use.EITHER,
    ): "aggregate assert expect convert extract geocode lint parse ping reverse-geocode verify",
    (Effect.COMPUTES, Use.MOSTLY_NOUN): """
        audit compute diff estimate forecast inquire match measure plot rank reason review sample
    """,
    (Effect.WRITES, Use.VERB): """
        abandon abort accelerate accept accumulate ack acknowledge acquire activate adapt add adjust adopt affix
        allocate alter amend animate annotate announce anonymise anonymize append apply appoint approve arrange
        assemble assign assume attach attest authenticate authorise authorize automate back-up bake begin bind blend
        borrow bring buy calibrate cancel certify check-off chmod choose chop chown circulate clean-up collapse
        combine commence compile compose compress concatenate conclude conduct configure confirm congratulate
        consolidate consume contribute convene cordon create curate customise customize deactivate deallocate
        deauthenticate deauthorize decide declare decommission decompress decouple decrease decrement deduct dedupe
        deduplicate define del delete delist deliver demolish demote denoise deny deprecate deprovision depublish
        dequeue dereference deregister deselect designate destroy detach devise disable disallow disapprove disarm
        disassociate disburse discard disconnect discontinue disenroll dismiss dispense dispose dissociate dissolve
        distribute do donate eject elect elevate eliminate embark emit empower emulate enable encrypt enforce engage
        enhance enlarge enlist enqueue enrich enrol enroll ensure enter entitle equip eradicate erase escalate
        establish evaluate evict exclude execute expand expel expire expose expunge extend extinguish fabricate
        federate finalise finalize finetune flatten forbid forget freeze fulfil fulfill fuse generate get-rid give go
        grow harden heal hibernate hide ignite ignore immunize impersonate implement impose improve indicate inform
        ingest inherit initialise initialize initiate inject inscribe instantiate instruct integrate interact
        intercept introduce invalidate invert invest invoke isolate justify kick-off kill legalize lend liquidate
        log-out maintain manage manipulate maximize memorise memorize migrate minimize mitigate modify mutate navigate
        nominate normalize notify nuke nullify obfuscate obliterate offload omit operate optimise optimize orchestrate
        organise organize originate outsource overrule overwrite perform persist personalize populate postpone
        prefetch preload prepare prepay prepend prescribe preserve presign prevent prioritize proceed produce promote
        propagate propose protect provide prune publish purge put raise ratify react reactivate rearrange reassign
        rebalance rebuild recalculate receive recharge reclaim recompute reconcile reconfigure reconnect recover
        recreate recruit rectify redact redeem redeliver redeploy redo reduce refactor refinance refine refuse
        regenerate rehydrate reimburse reindex reinstall reinstate reject rejoin relinquish relocate remediate
        remember remind remit remove rename renew renumber reopen reorder reorganize repay replace replenish replicate
        reprioritize republish rescale rescan reschedule rescind resend reshape resize resolve respond restrict
        resubmit resurrect resync retain retire retract reuse revalidate revert revise revive revoke rewind rewrite rm
        roll-back rotate sanitise sanitize save scrub sell send serialize set-up settle sever shelve shorten shred
        shrink shut-down simulate snip spawn speak specify spin-up stabilize stitch submit subscribe substitute
        supersede suppress surrender suspend sweep synchronize synthesize take take-down teach tear-down tell
        terminate thank thaw transmit transpose truncate turn-off turn-on unbind uncheck uncordon underline undo unify
        unlike unpack unzip upscale upsert vacate vend waive widen withdraw write
    """,
    (Effect.WRITES, Use.MOSTLY_VERB): """
        clear clone copy decline deploy destruct drop duplicate edit evolve flush include increase increment insert
        install join make move mute overhaul patch pause reboot refresh register relaunch reload rerun reset restart
        restore resume retry seal shutdown snooze stop toggle trim update wipe
    """,
    (Effect.WRITES, Use.EITHER): """
        act allow archive associate ban broadcast build capture change check-in check-out cherry-pick clean cleanup
        click clock-in clock-out close commit complete connect continue crop crosspost debug dispatch double-click
        double-tap downgrade downvote drag draw embed eval exec export fill finish fix flip fold follow fork forward
        grant halt hang-up hangup hover import init interrupt invite kick launch leave like load lock log-in logout
        long-press mark merge mint mount open opt-in opt-out override paste pay pin play post press print pull push
        rebase redirect render repair replay reply repost request retweet revamp right-click rollback run scan scroll
        select set setup share sign sign-in sign-out sign-up skip split squash start swap swipe switch sync tap
        transfer transform transition trash trigger upgrade upload upvote use vacuum void
    """,
    (Effect.WRITES, Use.MOSTLY_NOUN): """
        advance answer arm backup bid blacklist block blur book bookmark boost boot bootstrap bump bundle burn call
        cast charge chat checkout claim clip collect comment compact construct correct crack cut delegate deposit dial
        dim dislike dispute downscale draft drain dub dump empty end exchange exit favorite favourite fire flag focus
        follow-up force format fund gzip handle highlight hit hold index label learn lift link log login lower
        moderate nudge offboard onboard pack paint park pick place plan pour power process provision purchase
        quarantine queue quit rate record recycle refund release repeat reserve return reveal reverse ring roll
        rollout say scaffold scale schedule screen secure seed serve shift ship shuffle skew slice slide sort spend
        stage stake stamp star stash step store supply tag test throw tick tilt toast top-up touch track trade train
        try tune turn tweet type visit vote wake warn weigh whitelist wrap zip zoom
    """,
    (Effect.WRITES, Use.NOUN): """
        access alert bill branch bridge cache color contact control credit debit design document email fax file group
        host input invoice issue mail map mention message name note offer order output page phone pitch point price
        quote rent report route score snapshot text time trust
    """,
}

# Words that say "this writes" in a name with no verb: `course_removal`.
OTHER_WRITE_WORDS = """
    activation cancellation creation deletion duplication execution executor insertion installation mkdir modification
    mutation mv registration removal rmdir sender setter submission termination updater uploader writer
"""

# Verbs that read better as others.
READS_AS = {
    "ack": "acknowledge",
    "del": "delete",
    "rm": "remove",
    "get-rid": "get rid",
    "hangup": "hang up",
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
    "get-rid": "of",
    "go": "to",
    "log-in": "to",
    "login": "to",
    "sign-in": "to",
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
    cut:cut do:did draw:drew find:found forbid:forbade forecast:forecast forget:forgot freeze:froze get:got give:gave
    go:went grow:grew hang:hung hide:hid hit:hit hold:held input:input leave:left lend:lent make:made output:output
    override:overrode overwrite:overwrote pay:paid prepay:prepaid proofread:proofread put:put quit:quit read:read
    rewind:rewound ring:rang run:ran say:said see:saw seek:sought sell:sold send:sent set:set shrink:shrank shut:shut
    speak:spoke spend:spent spin:spun split:split sweep:swept take:took teach:taught tear:tore tell:told think:thought
    throw:threw understand:understood wake:woke withdraw:withdrew write:wrote
"""

# Longer verbs that double their last letter. Those of one syllable (`stop`, `pin`) do so by rule.
DOUBLED = """
    begin bootstrap cancel commit control debug dial embed emit enrol equip expel forbid forget format fulfil infer
    input label omit output quit remit submit transfer transmit
"""

# `un` and `re` make a new verb of any that writes, but these are other words.
NOT_DERIVED = "recollect remark repress resign resort"
