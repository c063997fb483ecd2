"""Words that keep their capitals. Apps are not here: their spellings come from the caller."""

import re

from resolver.english import table
from resolver.english.nouns import plural_of

_CAPITALS = table(
    """
    2fa 3d ab abac abi acl adr ai aks ami api apm aqi arn arr ascii asn ast aws bcc bi bic cad cc cdn ci cidr cli cms
    cname cors cpu cql crm csat css csv cta cve cwe dag db ddl dicom dkim dlp dm dmarc dns docx doi dom dsl dsn e911
    ec2 ecs ein eks elb ens eol erp esg etf eth etl eu faq fifo ftp fx gdp geoip gif gke gpg gps gpt gpu gre gui guid
    hr hris html http https iam iata iban ical icao icd ics id ide idp ioc iot ip ipfs ipo isbn isin iso isp ivr jit
    jpeg jpg jql js json jwt kb kms kpi kql kyc ldap llm lsp mcp mfa mime ml mms mp3 mp4 mrr mx nat nda nft nlp nps
    ocr oidc ok okr os otp pdf pii png poi pptx pr pto qa qr rag rbac rds rfc roi rpc rsa rss rsvp s3 saml sbom
    scim scorm sdk seo serp sftp sha siem sim sip sku sla slo sms smtp sns sop soql sosl spf sql sqs sse ssh ssl sso
    svg tcp tld tls toc toml tos tsv ttl tts tv txt udp ui uid uk uri url usa usb usd utc utm utxo uuid ux vat vin vip
    vlan vm voip vpc vpn waf wasm whois xlsx xml xy yaml
    """
)
_MIXED = table(
    "GraphQL IPv4 IPv6 OAuth OAuth2 OpenAPI OpenID NoSQL SaaS Markdown JavaScript TypeScript Python XPath DevOps"
)
# Programmers' short forms, which a sentence writes out.
_IN_FULL = {
    "attr": "attribute",
    "cmd": "command",
    "dir": "directory",
    "env": "environment",
    "msg": "message",
    "param": "parameter",
    "perm": "permission",
    "pkg": "package",
    "pref": "preference",
    "txn": "transaction",
    "var": "variable",
}
_SHOWN = (
    {f"{word}s": f"{word.upper()}s" for word in _CAPITALS}
    | {word: word.upper() for word in _CAPITALS}
    | {word.lower(): word for word in _MIXED}
    | {"todays": "today's"}
    | _IN_FULL
    | {f"{short}s": plural_of(word) for short, word in _IN_FULL.items()}
)
# It has no vowel, or three letters of which no English word begins with the first two.
_UNSAYABLE = re.compile(r"[b-df-hj-np-tv-xz]{2,5}|[bcdfgjklmnqrtvxz][bcdfgjkmpqtvxz][aeiou]")
_ABBREVIATIONS = table("cfg ctx dbg dst fn lng mgmt src std str svc tx txs vs")


def is_an_acronym(word: str) -> bool:
    return word in _CAPITALS


def shown(word: str) -> str:
    """A lower-case word as a sentence writes it."""
    if word in _SHOWN:
        return _SHOWN[word]
    if " " in word:
        return " ".join(map(shown, word.split(" ")))
    if len(word) < 6 and _UNSAYABLE.fullmatch(word) and word not in _ABBREVIATIONS:
        return f"{word[:-1].upper()}s" if len(word) > 3 and word[-1] == "s" != word[-2] else word.upper()
    return word
