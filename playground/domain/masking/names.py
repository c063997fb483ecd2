"""How surely a name, such as `DB_PASS` or `primary_key`, says that its value is a secret."""

from enum import IntEnum
from functools import lru_cache

import regex


class Says(IntEnum):
    NOTHING = 0
    MAYBE = 1
    """A secret only if the value looks like one."""
    LIKELY = 2
    """A key of a kind that we don't know, such as `MAPS_KEY`: a secret among settings, but not always in a program."""
    SECRET = 3
    PASSWORD = 4
    """A secret that a person chose, so it may be a word or several."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


PASSWORDS = (
    *("password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "wachtwoord", "contraseña", "senha"),
    *("mot de passe", "hasło", "пароль", "密码", "密碼", "パスワード", "비밀번호"),
)
STEMS = (*PASSWORDS, "pass", "pw", "psk", "secret", "key", "token", "auth", "cred", "salt", "pat", "密钥")
"""Every name that says anything holds one of these."""
_SHORT_PASSWORDS = regex.compile(r"(?:db|ssh|require|store|key|admin|root|user|smtp|mysql|bind)?(?:pass|pwd|pw)|psk")
_KEYS = regex.compile(r"(?P<kind>.*?)(?:key|token|auth|authorization|credentials?|creds|salt|pat|密钥)")
_SECRET_KINDS = word_set("""
    api secret private priv access auth oauth signing encryption master license licence app account client service
    refresh bearer bot admin deploy subscription shared preshared hmac jwt aes webhook github gitlab slack npm personal
""")
_OTHER_KINDS = word_set("""
    primary foreign sort partition range hash row cache public pub publishable idempotency unique lookup object s3 host
    hot short meta index storage routing group map dict project issue next prev page continuation cursor sync max
    start end eos bos pad unk sep cls mask stop first second last single multi render compiler no by one two
    compat com file
""")
_ABOUT = word_set("""
    file files filename path dir directory folder url uri endpoint host port name names id ids arn ref type types kind
    length len size bits count min max limit usage budget age ttl timeout expiry expires expiration lifetime days
    seconds field fields label prompt placeholder hint help text message error policy regex pattern format prefix suffix
    header param command cmd helper provider backend backends method mode algorithm version class model
    required enabled disabled reset changed validators hashers authentication user username email rate fingerprint
    scope scopes source store manager location region domain template description title status at
""")
_STAGES = word_set("""
    prod production live dev development test staging stage local old new base value b64 base64 hex plain confirm
    confirmation
""")
_WORD = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Lo}[\p{Lo}ー]*")


@lru_cache(maxsize=4096)
def what_name_says(name: str) -> Says:
    """Its last word for a secret decides, with the word before that and those after it."""
    words = [word.lower() for word in _WORD.findall(name.replace("mot de passe", "password"))]
    for place in reversed(range(len(words))):
        if says := _what_word_says(words[place], words[place - 1] if place else "", shouted=name.isupper()):
            after = set(words[place + 1 :])
            if after & _ABOUT:
                return Says.NOTHING
            is_about_it = after & {"env", "var"}  # Meant for a variable's name, but people paste the key there.
            return says if (name.isupper() and not is_about_it) or after <= _STAGES else Says.MAYBE
    return Says.NOTHING


def _what_word_says(word: str, before: str, *, shouted: bool) -> Says:
    if word.endswith(PASSWORDS):
        return Says.PASSWORD
    if _SHORT_PASSWORDS.fullmatch(word):
        return Says.NOTHING if before in _OTHER_KINDS else Says.PASSWORD if before or word != "pass" else Says.SECRET
    if word.endswith("secret"):
        return Says.SECRET
    if not (key := _KEYS.fullmatch(word)):
        return Says.NOTHING
    kind = key["kind"] or before
    if kind in _SECRET_KINDS or word.endswith(("apikey", "密钥")):
        return Says.SECRET
    if kind in _OTHER_KINDS or (key["kind"] and not shouted):
        return Says.NOTHING
    is_lone_key = word == "key" and not before
    return Says.LIKELY if shouted and word.endswith(("key", "token")) and not is_lone_key else Says.MAYBE
