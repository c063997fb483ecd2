"""Words that keep their capitals. Apps are not here: their spellings come from the caller."""

import re

from resolver.english import table

_CAPITALS = table(
    """
    2fa 3d ab abi acl ai ami api apm aqi arn ascii asn ast aws bcc bi bic cad cc cdn ci cidr cli cms cname cors cpu
    crm csat css csv cta cve dag db ddl dicom dkim dlp dm dmarc dns docx doi dom dsl dsn ec2 ecs ein eks elb ens eol
    erp esg etf eth etl eu faq fifo ftp fx gdp geoip gif gpg gps gpt gpu gre gui guid hr hris html http https iam iata
    iban ical icao icd ics id ide idp ioc iot ip ipfs ipo isbn isin iso isp ivr jpeg jpg jql js json jwt kb kms kpi
    kql kyc ldap llm lsp mcp mfa mime ml mms mp3 mp4 mx nat nft nlp nps ocr oidc ok okr os otp pdf pg pii png poi pptx
    pr pto qa qr rag rbac rds rfc rpc rsa rss rsvp s3 saml sbom scim scorm sdk seo serp sftp sha siem sim sip sku sla
    slo sms smtp sns soql sosl spf sql sqs ssh ssl sso svg tcp tld tls toc toml tos tsv ttl tts tv txt udp ui uid uk
    uri url usa usb usd utc utm utxo uuid ux vat vin vip vlan vm voip vpc vpn waf whois xlsx xml xy yaml
    """
)
_MIXED = table(
    "GraphQL IPv4 IPv6 OAuth OAuth2 OpenAPI OpenID NoSQL SaaS Markdown JavaScript TypeScript Python XPath DevOps"
)
_SHOWN = (
    {f"{word}s": f"{word.upper()}s" for word in _CAPITALS}
    | {word: word.upper() for word in _CAPITALS}
    | {word.lower(): word for word in _MIXED}
)
_NO_VOWELS = re.compile(r"[b-df-hj-np-tv-xz]{2,5}")
_ABBREVIATIONS = table("cfg cmd ctx dbg dst fn lng mgmt msg msgs pkg pkgs src std str svc tx txn txs vs")


def shown(word: str) -> str:
    """A lower-case word as a sentence writes it."""
    if word in _SHOWN:
        return _SHOWN[word]
    if " " in word:
        return " ".join(map(shown, word.split(" ")))
    if len(word) < 6 and _NO_VOWELS.fullmatch(word) and word not in _ABBREVIATIONS:
        return f"{word[:-1].upper()}s" if len(word) > 3 and word[-1] == "s" else word.upper()
    return word
