"""Number and articles."""

from resolver.english import table

MASS = table(
    """
    access accessibility activity advice ai air analytics attendance audio auth authentication authorization
    availability baggage bandwidth blame capacity cash chatter code compliance connectivity consent
    consumption content context control copilot coverage cpu crypto css data debt demand documentation downtime
    electricity eligibility encryption energy engagement enrichment equipment everything evidence feedback finance
    firmware footage gas geography guidance hardware health help history homework html hygiene income info information
    infrastructure input insurance integrity intel intelligence inventory ios ipfs javascript json knowledge latency
    latex liquidity literature lyrics macos mail maintenance malware markdown markup math media merchandise meta
    metadata mfa money multimedia music news nothing nutrition oauth output ownership pagination performance playback
    pollen pollution postgres presence privacy progress prose protection quality recognition redis reliability
    research retention revenue safety security sentiment similarity software something spam speech spend ssh sso staff
    storage stuff support sync syntax telemetry text throughput time toxicity traffic transit transparency trash
    trivia uptime usage validity verbosity visibility weather work xml yaml
    """
)
# One of a kind where they stand, so "the web" and never "a web".
UNIQUE = table("browser clipboard internet mouse screen web viewport console desktop")
IRREGULAR_PLURALS = {
    "analysis": "analyses",
    "child": "children",
    "criterion": "criteria",
    "index": "indexes",
    "person": "people",
    "series": "series",
}
SINGULAR_IN_S = table(
    """
    alias atlas aws bias canvas cms cors dns ecs eks gas gps https ios ipfs kms lens macos os postgres rds redis
    rss saas sms sns sqs tls tts vps
    """
)
PLURAL_IN_IS_OR_US = table("apis cpus emojis gpus kpis menus pois skus uris wikis")
# Other words in -ing are mass nouns: "billing", "tracking".
COUNTED_IN_ING = table(
    """
    binding booking briefing building drawing embedding filing finding greeting grouping heading holding listing
    mailing mapping meeting offering opening ping posting ranking rating reading recording ring setting sighting
    string thing training warning
    """
)
_PLURALS = frozenset(IRREGULAR_PLURALS.values()) | PLURAL_IN_IS_OR_US
_SINGULARS = {plural: singular for singular, plural in IRREGULAR_PLURALS.items()}
# Plurals that stay plural in front of another noun: "sales report".
_ALWAYS_PLURAL = table(
    """
    ads analytics credentials criteria docs earnings futures goods initials kubernetes maps news ops options sales
    savings series settings sports statistics stats teams terms todays windows
    """
)
_SAID_AS_WORDS = table("fifo hipaa mac mime nat rag ram rest saml scim scorm sim siem soap sop sox")
_CONSONANT_SOUND = ("eu", "once", "one", "ubi", "uk", "unan", "uni", "ura", "uri", "url", "usa", "use", "usu", "ut")
_VOWEL_SOUND = ("heir", "honest", "honor", "hour", "unid", "unim", "unin", "utter", "oner", "8", "11", "18")


def is_plural(word: str) -> bool:
    if word[-1] != "s" or word in _PLURALS:
        return word in _PLURALS
    return not (word.endswith(("ss", "us", "is", "'s")) or word in SINGULAR_IN_S)


def is_counted(word: str) -> bool:
    """Whether this is one thing, which needs an article."""
    if " " in word:
        head = word.partition(" of ")[0].rpartition(" ")[2]
        return head == "code" or is_counted(head)
    if word in MASS or is_plural(word) or word.endswith(("sql", "storage", "ware")):
        return False
    return word in COUNTED_IN_ING or not word.endswith("ing")


def is_participle(word: str) -> bool:
    return word.endswith("ed") and not word.endswith(("eed", "bed"))


def plural_of(word: str) -> str:
    if word in IRREGULAR_PLURALS:
        return IRREGULAR_PLURALS[word]
    if word.endswith(("s", "x", "ch", "sh")):
        return word + "es"
    return word[:-1] + "ies" if word[-1] == "y" and word[-2:-1] not in "aeiou" else word + "s"


def singular_of(word: str) -> str:
    if not is_plural(word) or word in _ALWAYS_PLURAL or not 3 < len(word) < 15 or not word.islower():
        return word
    if word in _SINGULARS:
        return _SINGULARS[word]
    if word.endswith("ies") and word not in ("cookies", "movies"):
        return word[:-3] + "y"
    ends_in_es = word.endswith(("sses", "xes", "ches", "shes", "tuses", "iases")) and word != "caches"
    return word[:-2] if ends_in_es else word[:-1]


def article_for(text: str) -> str:
    """ "a" or "an", by the sound that `text` begins with."""
    first = text[0]
    if text[:2] in ("UU", "UI") or first in "bcdgjkpqtvwyzBCDGJKPQTVWYZ":
        return "a"
    word = text.partition(" ")[0]
    lower = word.lower()
    capitals = word.removesuffix("s") if word[:2].isupper() else ""
    is_spelled_out = (
        len(word) == 1
        or word[1] in "0123456789-"
        or (capitals.isupper() and len(capitals) <= 3 and lower not in _SAID_AS_WORDS)
        or (capitals.isupper() and lower[1] not in "aeiouy" and lower not in _SAID_AS_WORDS)
        or (first in "Xx" and lower[1] not in "aeiouy")
        or lower.startswith(("npm", "html", "http", "mcp", "sql", "ssh"))
    )
    if is_spelled_out and first.isalpha():
        return "an" if lower[0] in "aefhilmnorsx" else "a"
    if lower.startswith(_VOWEL_SOUND):
        return "an"
    return "an" if lower[0] in "aeiou" and not lower.startswith(_CONSONANT_SOUND) else "a"
