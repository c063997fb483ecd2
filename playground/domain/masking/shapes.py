"""Finds secrets by their own shape, or by their place in an address, a header or a command.

A private key is found by its body, since a page of a file or a search's hit may have neither of its marker lines.
"""

from collections.abc import Iterator

import regex

from playground.domain.masking.scanning import PIECE, Span, looks_random, matches, stands_in

# How issuers start their keys. The rest must be long, and no phrase such as `hf_hub_download_options`.
PREFIXES = """
    sk- sk_ rk_ whsec_ gsk_ xai- pplx- tvly- hf_ r8_ tgp_v1_ llx- lsv2_ csk- nvapi- ABSK bedrock-api-key- pg_
    ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glcbt- gloas- glagent- ATBB ATATT ATCTT BBDC-
    npm_ pypi- rubygems_ CLOJARS_ dckr_pat_ dckr_oat_ SWMTKN- SWMKEY- AKCp cmVmdGtuO CCIPAT_ sqa_ sqp_ squ_ sgp_
    xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp- lin_api_ lin_oauth_ ntn_ figd_ PMAK- PMAT- CFPAT- tfp_
    AIza GOCSPX- ya29. 1//0 LTAI HRKU- dop_v1_ doo_v1_ dor_v1_ vcp_ nfp_ sbp_ sb_secret_ pscale_ pul- cfat_ cfut_
    hvs. hvb. hvr. dp.pt. dp.st. dp.ct. dp.sa. ops_ tskey- AGE-SECRET-KEY- dnkey- dapi dt0c01. glsa_ glc_
    sntrys_ sntryu_ NRAK- NRII- phx_ SG. xkeysib- shpat_ shpca_ shppa_ shpss_ sq0atp- sq0csp- EAAA sl.u. waka_
""".split()  # noqa: SIM905

_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]|%[0-9A-F]{2}))"
_PREFIXED = regex.compile(
    rf"{_START}(?!sk-ecdsa-|sk-ssh-)\L<prefixes>(?P<rest>[\w+/=-]{{10,}}+(?:\.[\w-]{{16,}}+)*+)",
    regex.ASCII,
    prefixes=PREFIXES,
)
_NO_PHRASE = regex.compile(r"[A-Za-z0-9]{16}|\d{6}|^(?=.{16}).*\d")
_UNKNOWN_ISSUER = regex.compile(r"(?<![\w/+-])(?!sha\d)[a-z]{2,12}+(?:_[a-z0-9]{2,8}){0,2}_(?P<rest>[A-Za-z0-9]{32,}+)")
_SHAPES = regex.compile(
    rf"""(?x){_START}(?:
      (?:AKIA|ASIA)[A-Z0-9]{{16}} (?:[\s,:"']{{1,5}}[A-Za-z0-9/+]{{40}}(?![\w/+]))?  # AWS, and the key beside its id
    | (?<![_-])eyJ[\w-]{{8,}}+\.[\w-]{{8,}}+\.[\w-]*+                                # JWT
    | (?:bot)?\d{{8,10}}:AA[\w-]{{33}}                                               # Telegram
    | [MNO][\w-]{{23,27}}\.[\w-]{{6}}\.[\w-]{{27,40}}(?![\w.-])                      # Discord
    | [0-9a-f]{{32}}-us\d\d? | key-[0-9a-f]{{32}} | SK[0-9a-f]{{32}}                 # Mailchimp, Mailgun, Twilio
    | pat[A-Za-z0-9]{{14}}\.[0-9a-f]{{64}} | \w{{14}}\.atlasv1\.[\w-]{{60,}}+        # Airtable, Terraform
    | [\w~.-]{{3}}\dQ~[\w~.-]{{31,34}}                                               # Microsoft Entra
    | \$(?:2[aby]|[156y]|apr1|argon2i?d?)\$[\w$./+=,]{{20,}}+ | pbkdf2_sha\d+\$[\w$/+=]{{20,}}+  # a password's hash
    )""",
    regex.ASCII,
)
_RANDOM_WORD = regex.compile(
    r"(?<![\w/+.\\%$-])(?![a-z]{2,10}[_-]|AAAA)"  # No part of a path, no `call_…`, and no public key
    r"(?=[\w-]*[a-z])(?=[\w-]*[A-Z])[\w-]{20,63}+(?![\w/+=(-]|\.\w)",
    regex.ASCII,
)
_TALK_OF_SECRETS = regex.compile(r"(?i:key|token|secret|passw|auth|credential|login|\b[as]k\b)|Client\(|[A-Z]{2}=")
_NAMED_OTHERWISE = regex.compile(  # It matches backwards.
    r"(?ri)(?:(?:\b|_|(?-i:(?=I)))ids?|hash|sha\d*|etag|cursor|nonce|(?:page|next|public|idempotency).?(?:token|key))"
    r"(?: is)?\W{1,8}"
)
_NEAR = 60
_ARGUMENT = r"""(?:\\?"(?P<secret>[^"\\\n]{1,200}+)|'(?P<secret>[^'\n]{1,200}+)|(?P<secret>[^\s"'`\\-][^\s"'`\\]*+))"""
_LATER = r"(?:[^\n|;&]|\\\n){0,200}?"
_PLACES = [
    regex.compile(pattern)
    for pattern in (
        r"""://[^\s:/"'<>]{0,100}+:(?!\d{1,5}[/?#])(?P<secret>[^\s/"<>]{1,200}|[^\s"<>@]{1,100})@(?=[\w\[$<{/])""",
        r"://(?P<secret>[A-Za-z0-9]{20,200}+)@",
        r""":(?P<secret>[^\s:"'@]{1,100}+)@(?:tcp|unix)\(""",
        r"""oracle:thin:\w{1,100}+/(?P<secret>[^\s"'@]{1,100}+)@""",
        r"(?:hooks\.slack\.com/\w{1,20}|discord(?:app)?\.com/api/webhooks|\.office\.com/webhookb2)/(?P<secret>[\w/@-]{20,}+)",
        r"[?&](?:sig|[Ss]ignature|X-(?:Amz|Goog)-Signature)=(?P<secret>[\w%+/=-]{16,}+)",
        r"[?&](?:code|appid)=(?=[\w%-]{0,40}\d[A-Za-z])(?P<secret>[\w%.-]{16,}+)",
        r"""(?i)authorization[\\"'\]]{0,3} ?[:=,] {0,3}[\\"']{0,3}(?:bearer|basic|token|bot|api-?key) """
        r"""(?P<secret>[\w.~+/=:-]{6,}+)(?! [a-z])""",
        r"(?i:bearer) {1,3}(?=[\w.~+/=-]{0,40}(?:\d|[a-z][A-Z]\w{8}))(?P<secret>[\w.~+/=-]{8,}+)",
        rf"(?:curl|wget|http)\b{_LATER}"
        r"""\s(?:-[uU]|--(?:proxy-)?user)[ =]?["']?[^\s:]{0,100}+:(?P<secret>[^\s"']++)""",
        rf"(?:mysql|mariadb)\w{{0,10}}+(?= ){_LATER} -p{_ARGUMENT}",
        rf"(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore)?)(?= ){_LATER} -p ?{_ARGUMENT}",
        rf"redis-cli(?= ){_LATER} -a {_ARGUMENT}",
        rf"ldap(?:search|add|modify)(?= ){_LATER} -w {_ARGUMENT}",
        rf"gh secret set(?= ){_LATER} (?:-b|--body) {_ARGUMENT}",
        rf"echo (?:-n )?{_ARGUMENT}[\"']? ?\| ?(?:sudo -S|(?:sudo )?chpasswd|{_LATER}--(?:password-stdin|with-token))",
        rf"(?:sqlcmd|mosquitto_[ps]ub|zip)(?= ){_LATER} -P ?{_ARGUMENT}",
        r"""(?i)(?:identified (?:with \w{1,40} )?by|ConvertTo-SecureString(?: -String)?) """
        r"""["'](?P<secret>[^"'\n]{1,200}+)""",
        r"""(?:auth ?[=:] ?|Auth|Credential|\.login|getConnection|mysqli?_connect)\("""
        r"""(?:[^,()\n]{1,100}+, ?){1,2}["'](?P<secret>[^"'\n]{1,200}+)["'][,)]""",
        r"""\b(?i:sk)["']? ?[:=] ?["'](?=[\w-]{0,40}\d)(?P<secret>[\w-]{16,200}+)["']""",
        r"(?m):(?:[56]43\d|\*):[\w*-]{1,63}+:[\w*.@-]{1,63}+:(?P<secret>\S{4,200}+)$",  # .pgpass
    )
]
_COOKIES = regex.compile(
    r"""(?:(?i:cookie)[\\"']{0,3}: {0,3}|--cookie )[\\"']{0,3}(?P<pairs>[\w.-]{1,100}+=[^\n"'\\]*+)"""
)
_COOKIE = regex.compile(r"(?:^|; ?)(?!(?i:path|domain|expires|max-age|samesite)=)[\w.-]++=(?P<secret>[^;\s]{8,}+)")


def keys_in(text: str, words: list[Span]) -> Iterator[Span]:
    for start, end in words:
        word = text[start:end]
        for found in matches(_PREFIXED, text, start, end):
            if looks_random(found["rest"]) or _NO_PHRASE.search(found["rest"][:200]):
                yield found.span()
        for found in matches(_UNKNOWN_ISSUER, text, start, end) if "_" in word else ():
            if found["rest"] not in (found["rest"].lower(), found["rest"].upper()) and looks_random(found["rest"]):
                yield found.span()
        yield from (found.span() for found in matches(_RANDOM_WORD, text, start, end + 2) if _is_spoken_of(found))
        beside = 50 if "AKIA" in word or "ASIA" in word else 0
        yield from (found.span() for found in matches(_SHAPES, text, start, end + beside))


def _is_spoken_of(word: regex.Match[str]) -> bool:
    """A key of no known shape looks like any id. It counts as one beside talk of secrets, unless it is named an id."""
    text, (start, end) = word.string, word.span()
    before = text[max(0, start - _NEAR) : start]
    if len(word[0]) > 2.7 * len(PIECE.findall(word[0])) or _NAMED_OTHERWISE.match(before):
        return False
    return bool(_TALK_OF_SECRETS.search(before + text[end : end + _NEAR].partition("\n")[0]))


def placed_in(text: str) -> Iterator[Span]:
    for pattern in _PLACES:
        yield from (found.span("secret") for found in matches(pattern, text) if not stands_in(found["secret"]))
    for header in matches(_COOKIES, text):
        start = header.start("pairs")
        for found in matches(_COOKIE, header["pairs"]):
            if not stands_in(found["secret"]):
                yield start + found.start("secret"), start + found.end("secret")


_CHAR = "[A-Za-z0-9+/]"
# A line's end, real or escaped, and what a listing, a search, a diff or source code puts around it.
_BREAK = (
    r"""(?:[ \t"',+]{0,6}+(?:\\{0,4}\r?\n|\\{1,4}[rn])){1,4}+"""
    r"""[ \t]{0,40}+(?:[^\s:\\]{1,200}+:)?(?:\d{1,7}+[:\t→|-]|\d{1,7}+\\t)?[ \t"'>#-]{0,40}?"""
)
_FIRST_LINE = regex.compile(rf"(?:(?<![A-Za-z0-9+/\\])|(?<=\\[nt]))(?<!sha\d{{3}}-){_CHAR}{{20,}}+")
_BODY = regex.compile(
    rf"(?P<line>{_CHAR}{{20,}}+)={{0,2}}"
    rf"(?:(?:{_BREAK}| (?={_CHAR}{{40}}))(?P<line>{_CHAR}{{20,}}+)={{0,2}}(?![\w.-])){{0,400}}+"
)
_LAST_LINES = regex.compile(
    rf"""(?:(?:{_BREAK}| )(?P<line>=?{_CHAR}{{1,19}}+={{0,2}})(?=$|[\r\n"'\\]| -----)){{1,2}}"""
)
_HEADERS = r"(?:[^\n]{0,60}?(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}+\n?){0,3}"
_BEGIN = regex.compile(
    rf"-{{4,5}} ?BEGIN (?P<kind>[A-Z0-9 ]{{1,40}}+)-{{4,5}}"
    rf"(?:\r?\n{_HEADERS})?(?:{_BREAK}){{0,2}}[\s\d→|>#:-]{{0,40}}\Z"
)
_END = regex.compile(rf"(?:{_BREAK}){{0,2}}[ +-]?-{{4,5}} ?END (?P<kind>[A-Z0-9 ]{{1,40}}+)-{{4,5}}")
# How the encodings of RSA, PKCS #8, elliptic-curve and OpenSSH keys start, and a PEM file that is in base64 itself.
_OPENINGS = regex.compile(
    r"\+?(?:MII...IBA[AD]|M[CE].CAQAw|MHcCAQEE|MIG.AgE[AB]|b3BlbnNzaC1rZXkt"
    r"|LS0tLS1CRUdJTi(?:BQUklWQVRF|BSU0EgUFJJ|BFQyBQUklW|BPUEVOU1NI))"
)
_WIDTHS = (64, 70)


def private_keys_in(text: str, words: list[Span]) -> Iterator[Span]:
    for body in _bodies(text, words):
        lines, (start, end) = body.captures("line"), body.span()
        if not any(map(_is_encoded, lines)):
            continue
        rest = _LAST_LINES.match(text, end)
        begun = _BEGIN.search(text, max(0, start - 400), start)
        ended = _END.match(text, end) or (rest and _END.match(text, rest.end()))
        if markers := [marker["kind"] for marker in (begun, ended) if marker]:
            is_private = any("PRIVATE" in kind for kind in markers)
        else:
            unlike_names = (line for line in lines if not line.isalpha())
            is_private = bool(_OPENINGS.match(lines[0])) or any(map(_is_full_line, unlike_names))
        if is_private:
            if rest and _is_full_line(lines[-1]) and len(rest.captures("line")[0]) % 4 == 0:
                end = rest.ends("line")[0]
            yield begun.start() if begun else start, ended.end() if ended else end


def _bodies(text: str, words: list[Span]) -> Iterator[regex.Match[str]]:
    done = 0
    for start, end in words:
        for line in matches(_FIRST_LINE, text, start, end) if end - start >= 20 else ():
            if line.start() >= done and (body := _BODY.match(text, line.start(), concurrent=end - start > 1000)):
                done = body.end()
                yield body


def _is_full_line(line: str) -> bool:
    return (len(line) in _WIDTHS or len(line.removeprefix("+")) in _WIDTHS) and _is_encoded(line)


def _is_encoded(line: str) -> bool:
    """Base64 has more capitals than a name or a path, and unlike hexadecimal it has both cases."""
    sample = line[:100]
    return sum(map(str.isupper, sample)) * 5 >= len(sample) and sum(map(str.islower, sample)) * 10 >= len(sample)
