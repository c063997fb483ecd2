"""The small words that give a name its shape."""

from resolver.english import table

PREPOSITIONS = table(
    """
    about across after against around as at before between by during except for from in inside into near of on onto
    over per since through to under until using via with within without
    """
)
# What follows these is a way or a role, and takes no article: "by ID", "as draft".
BARE_PREPOSITIONS = table("as by per using via")
CONJUNCTIONS = table("and or then")
# What follows these is a clause, and is left as it stands.
SUBORDINATORS = table("if that when where whether which who what how unless")
DETERMINERS = table(
    "a an the this these those my your our their its all any each every some no many multiple several both another"
)
NEGATIONS = table("not no never dont don't without except unless")
NUMBERS = table("one two three four five six seven eight nine ten")

# Adjectives that stand before the app: "a new Slack channel".
ADJECTIVES = table(
    """
    active additional archived assigned associated available basic closed completed connected deleted detailed
    different duplicate empty enabled existing expired failed full historical inactive individual installed large
    local new old open other paginated past pending pinned popular possible private public random raw recent
    registered related relevant saved scheduled selected shared similar single specific starred supported top
    trashed trending unread unused upcoming valid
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
    active available away complete done false featured inactive important invisible offline online primary private
    public read ready seen spam true unread unseen visible
    """
)
DIRECTIONS = table("away back down forward left off on out right up")

# How a thing is done.
ADVERBS = {
    "force": "forcibly",
    "forcefully": "forcibly",
    "hard": "permanently",
    "partial": "partially",
    "partially": "partially",
    "permanently": "permanently",
    "recursively": "recursively",
    "manually": "manually",
    "automatically": "automatically",
    "auto": "automatically",
}
IN_BULK = table("batch bulk mass")
# Words beside the verb that say nothing of what the tool does.
NOISE = table("api async beta deprecated mcp rest tool tools v")
