"""Kinds of noun that tell how the words around them are meant. Products are among them, but are not listed."""

from resolver.english import table
from resolver.english.acronyms import shown
from resolver.english.function_words import MODIFIERS
from resolver.english.nouns import MASS, is_plural, plural_of, singular_of
from resolver.english.verbs import VERBS

_NOT_PRODUCTS = MASS | table("deep fast fuzzy hybrid keyword nearby quick regex simple typeahead you")
_ENGLISH_ENDINGS = ("al", "ed", "ic", "ing", "ion", "ity", "ive", "ment")


def _both_numbers(words: str) -> frozenset[str]:
    return table(words) | {plural_of(word) for word in words.split()}


# Facts about a thing. The word before one names that thing: `order_status` orders nothing.
FACTS = _both_numbers(
    """
    analytic availability balance count detail history id info information insight metadata metric overview progress
    result stat statistic status summary usage
    """
)
# Things that exist for the sake of a deed, which the word before them names: a delete job, an upload URL.
ABOUT_A_DEED = FACTS | _both_numbers(
    """
    action activity attempt code command config configuration error estimate event example field form hook instruction
    job key limit link log meta method mode operation option permission plan policy preference preset preview price
    protection queue quota quote rate reason record report request requirement rule schedule schema script session
    setting state strategy suggestion task template time token type url window
    """
)
FIGURES = table("analytics metrics statistics stats trends usage")
JOBS = _both_numbers("history job log status")
# Only these make a word that is hardly ever a noun, such as `delete`, into one.
RECORDS_OF_A_DEED = FACTS - {"id", "ids", "info", "information", "detail", "details"} | _both_numbers(
    "attempt checklist config field job log meta operation permission policy preview protection request setting url"
)
# What one searches in, rather than for.
CONTAINERS = table(
    """
    archive base blog browser bucket calendar catalog channel codebase collection database db directory document drive
    file folder graph inbox index internet library mailbox marketplace memory page registry repo repository sheet site
    spreadsheet store table vault web website wiki workspace
    """
)
# These say little alone, so the app goes with what follows: "details of a Pipedrive deal".
VAGUE = FACTS | table("content contents data list number total")
# Ordinary words that group an app's tools. Any other word in that place is taken for a product's name.
GROUPS = table(
    """
    account action activity address admin agent alert analytics app application article asset audience audio auth
    batch billing blob block blog board book bot branch brand browser bucket build cache calendar call campaign card
    cart case catalog channel chart chat checklist child class client cloud cluster code cohort collection column
    comment company config connection contact container content conversation cookie core coupon course customer
    dashboard data database dataset deal debug deployment design desktop device diagram directory doc document domain
    draft drive email employee entity event exam expense feed field file filter flight folder form function goal graph
    group hook hotel image index inventory invoice issue item job key label lead lesson library line link list
    location log mail map market media meeting member memory message metric mobile model monitor mouse network node
    note notebook notification object order org organization pack package page paper patent payment people person
    photo pipeline place playlist pod policy post pref product profile project query queue quiz record release repo
    report repository resource review role room route rule run sandbox schedule schema screen search secret security
    server service session sheet shop site smart source space spreadsheet stock storage store story stream
    subscription survey symbol system tab table tag task team template test text thread ticket time token transaction
    travel user usergroup variant vector version video view voice volume wallet web webhook wiki window workflow
    workspace
    """
)
_KNOWN = GROUPS | ABOUT_A_DEED | CONTAINERS
_NOUN_ENDINGS = ("age", "al", "ance", "ant", "ence", "ent", "er", "ess", "ing", "ion", "ist", "or", "ship", "ure", "y")


def as_a_modifier(word: str) -> str:
    """A noun in front of another is singular: "member cards". A word that we don't know may be a name, and stays."""
    one = singular_of(word)
    return one if one in _KNOWN or one.endswith(_NOUN_ENDINGS) or " " in one else word


def is_a_product(word: str) -> bool:
    """`jira` in `jira_get_issue`."""
    if word in GROUPS or word in _NOT_PRODUCTS or word in MODIFIERS or word in VERBS:
        return False
    return (
        word.isalnum()
        and not word.endswith(_ENGLISH_ENDINGS)
        and not (is_plural(word) and (len(word) > 4 or as_a_modifier(word) != word))
    )


def as_a_name(word: str) -> str:
    if shown(word) != word:
        return shown(word)
    return word.upper() if len(word) <= 3 else word.capitalize()
