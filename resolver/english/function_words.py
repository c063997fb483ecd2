"""The small words that give a name its shape."""

from resolver.english import table

PREPOSITIONS = table(
    """
    about across after against around as at before between but by during except for from in inside into near of on
    onto over per since through to under until using via with within without
    """
)
# What follows these is a way or a role, and takes no article: "by ID", "as draft".
BARE_PREPOSITIONS = table("as by per using via")
CONJUNCTIONS = table("and or then")
# What follows these is a clause, and is left as it stands.
SUBORDINATORS = table("if that when where whether which who what how unless")
# Where the first noun phrase of a name ends.
BOUNDARIES = PREPOSITIONS | SUBORDINATORS | CONJUNCTIONS
DETERMINERS = table(
    "a an the this these those my your our their its all any each every some no many multiple several both another"
)
FINITE = table("are can exist exists has have is was")
NEGATIONS = table("not no never dont don't without except unless but")
NUMBERS = table("one two three four five six seven eight nine ten")

# Adjectives that stand before the app: "a new Slack channel".
ADJECTIVES = table(
    """
    accessible active additional advanced applicable archived assignable assigned associated automatic available basic
    broken closed completed connected daily deleted detailed different direct duplicate eligible empty enabled exempt
    existing expired external failed flat full general generic global hidden historical hot inactive inbound incoming
    individual initial installed internal invalid large local long-running malicious matching missing monthly nearby
    new old open other outbound outgoing overdue paginated partial past pending permanent pinned popular possible
    private public random raw recent recurring registered related relevant remaining saved scheduled selected shared
    similar single slow specific stale starred static supported temporary tiny top trashed trending unique unpaid
    unread unsafe unused upcoming valid visible weekly yearly
    """
)
# Adjectives that pick out one thing, and so take "the".
DEFINITE = table(
    "authenticated authorized best current default entire first given last latest main newest next oldest previous "
    "same specified whole"
)
# The state that something is put in or found in: `mark_notifications_read`.
STATES = table(
    """
    absent active available away complete done false featured hold important inactive invisible live offline online
    primary private public read ready seen spam true unread unseen visible
    """
)
DIRECTIONS = table("away back down forward in left off on out right up")
PRONOUNS = table("anything everyone everything it me nothing self them you")

LINKS = PREPOSITIONS | SUBORDINATORS
MODIFIERS = ADJECTIVES | DEFINITE | DETERMINERS
NO_NOUN = MODIFIERS | PRONOUNS | DIRECTIONS | STATES

# How a thing is done.
ADVERBS = {
    "force": "forcibly",
    "forcefully": "forcibly",
    "hard": "permanently",
    "quick": "quickly",
    "partial": "partially",
    "auto": "automatically",
} | {
    word: word
    for word in table(
        """
        asynchronously automatically completely directly fully immediately manually partially permanently privately
        publicly quickly randomly recursively remotely safely securely silently temporarily visually
        """
    )
}
IN_BULK = table("batch bulk mass")
# Words beside the verb that say nothing of what the tool does.
NOISE = table("alpha api async beta deprecated mcp rest tool v v0 v1 v2 v3 v4")
