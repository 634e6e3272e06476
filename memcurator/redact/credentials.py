"""Secrets known by their place in a URL, a header, a command or a query."""

from binascii import a2b_base64

from memcurator.redact.detector import Detector, Found, compiled
from memcurator.redact.values import VALUE, is_blank, looks_like_key, looks_like_password

_IN_URL = (
    r"://[^\s:/]{0,100}:(?!\d+[/?]|(?:pass(?:word|wd)?|pwd?|PASS(?:WORD)?|secret|token|TOKEN)@)"
    r"(?P<secret>[^\s\"'`]{1,200}?)@(?![^\s/,]{0,200}@)"
)
_IN_GO_ADDRESS = r"\w:(?!pass(?:word)?@)(?P<secret>[^\s\"'`:]{1,100}?)@(?:tcp|unix)\("
_IN_ORACLE_ADDRESS = (
    r"(?:jdbc:oracle:\w{1,8}:|\b(?:sqlplus|expdp|impdp) (?:-\w )?)\w{1,40}/"
    r"(?!password\b)(?P<secret>[^\s\"'`@]{1,100})"
)
_AS_URL_USER = r"https?://(?P<secret>[\w-]{20,200})(?::x-oauth-basic|:)?@"
_SIGNED_URL = r"(?i)[?&](?:sig|(?:x-amz-|x-goog-)?signature)=(?P<secret>[\w%+/=-]{20,})"
_COOKIE = (
    r"(?i)(?:sess(?:ion)?id|connect\.sid|(?:cookie: ?\w{0,20}|_)session)="
    r"(?P<secret>[\w%.+/=-]{16,})"
)
_CREDENTIAL = r"(?P<secret>[\w.~+/%|:-]{8,}=*)(?<![.:|])"
_BEARER = rf"(?i)\bbearer[ \t]+{_CREDENTIAL}"
_BASIC = r"(?i)\bbasic[ \t]+(?P<secret>[\w+/-]{8,}=*)"
_AUTHORIZATION = (
    r"(?i)authorization(?:[\\\"'`*\]]{0,3} ?(?:[:=]|=>)|\\?[\"'],)[ \t]{0,20}[\\\"'`]{0,2}"
    rf"(?:[a-z-]{{3,20}}[ \t]+)?{_CREDENTIAL}"
)

_IN_SQL = (
    r"(?i)(?:\bidentified\s{1,20}(?:with \w{1,40} )?by(?: password)?\s{1,20}"
    r"|\b(?:create|alter) (?:user|role|login)\b[^;]{1,200}?\spassword\s{1,20}(?=[NE]?\\?['\"])"
    r"|\bset password(?: for \S{1,100})? ?= ?(?:password\()?(?=['\"]))"
)
_LOGIN_PAIR = (
    r"(?:\bauth ?[=:] ?[(\[]|(?:Basic|Digest)Auth\(|basic_auth\(|NetworkCredential\(|\.login\()"
    r"[\"'][^\"'\n]{1,80}[\"'], ?(?=[\"'])"
)
_SAID_PAIR = (
    r"(?i)\b(?:(?:creds|credentials|log ?in|sign in)(?: (?:are|is|with|as):?|:) `?[\w.@+-]{1,80}`?"
    r"(?: / |:)|(?:account|user|password|pass): `?[\w.@+-]{1,80}`? / )"
)
_AFTER_ADDRESS = (
    r"(?:\w@[\w.-]{1,80}\.[A-Za-z]{2,24}+|\[redacted email\])[`*\"']{0,2}"
    r"(?: [/:] |/(?=[\w@]*[!$%^*][^\s/]*(?!\S)))\*{0,2}"
)
_IN_PGPASS = (
    r"(?<![\w.*:/-])[\w.*-]{1,100}+:(?P<port>\d{4,5}|\*)(?::(?:\*|[A-Za-z_][\w.@-]{0,63}+)){2}:"
    r"(?P<secret>[^\s\"'`]{1,200}+)"
)
_TOKEN_AS_LOGIN = r"(?:\bvault login | -u [\"']?(?=\S{20,200}:[\"']?(?!\S)))(?P<secret>[\w.-]{20,})"

# Programs, and what stands before a password on their command lines.
_FLAGS = {
    "curl": r"(?:-[a-zA-Z]{0,4}[uU]|--(?:proxy-)?user)[ =]?[\"']?[\w.@-]{0,80}:",
    "http https xh": r"(?:-a|--auth)[ =][\"']?[\w.@-]{1,80}:",
    "mysql mysqldump mysqladmin mysqlimport mariadb mariadb-dump 7z 7za rar unrar": r"-p(?! )",
    "mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell": r"-p ",
    "sshpass": r"(?<=sshpass )-p ?",
    "docker podman nerdctl buildah skopeo helm oras az oc cf": r"login(?: \S{1,200}){0,8}? -p[ =]",
    "lftp": r"-u [\w.@-]{1,80},",
    "net": r"(?<=net )user \S{1,80} (?=\S{1,80} /)",
    "twine": r"-p ",
    "redis-cli valkey-cli": r"-a ",
    "sqlcmd bcp isql": r"-P ?",
    "ipmitool mosquitto_pub mosquitto_sub zip unzip": r"-P ",
    "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami add-generic-password": r"-w ",
    "smbclient rpcclient": r"-U ?[\"']?[\w.\\/-]{1,80}%",
    "ssh-keygen": r"-[NP] ",
    "openssl": r"(?:-k |-pass(?:in|out|word)? [\"']?pass:)",
    "htpasswd": r"-\w{0,3}b\w{0,3} (?:-\w+ )*(?:\S{0,80}[./]\S{1,80} )?[\w@-]{1,80} ",
    "rabbitmqctl": r"(?:add_user|change_password) \S{1,80} ",
    "ConvertTo-SecureString": r"(?:-String |(?<=String )(?=[\"']))",
}
_ARGUMENTS = r"(?: (?:[^\n|;&`]|(?<=\\)\n){0,200}?)?? "
_PIPED = (
    r"\b(?:echo|printf)(?: -n)? (?:[\"']?[a-z][\w-]{0,30}:(?=[^|\n]{1,100}\| ?(?:sudo )?chpasswd))?"
    rf"{VALUE}[\"']? ?\|[^|\n]{{0,120}}?(?:sudo -S|chpasswd|--password-stdin|passwd --stdin)"
)


def _is_given(found: Found) -> bool:
    return not is_blank(found["secret"])


def _is_random(found: Found) -> bool:
    return looks_like_key(found["secret"])


def _is_password(found: Found) -> bool:
    return not found["secret"].isdigit() and looks_like_password(found["secret"])


def _follows_address(found: Found) -> bool:
    """Not a second address, a name, a date or a telephone number."""
    other = r"[^@]+@[\w.-]+\.\w+|[\d\W]+|[A-Z]+-\d+|@\w+"
    return looks_like_password(found["secret"]) and not compiled(other).fullmatch(found["secret"])


def _is_in_pgpass(found: Found) -> bool:
    """With another port than PostgreSQL's it may be a line of a log, or an IPv6 address."""
    if compiled(r"[56]43\d|\*").fullmatch(found["port"]):
        return _is_argument(found)
    return _is_password(found) and not compiled(r"[\da-f:/]+").fullmatch(found[0])


def _is_argument(found: Found) -> bool:
    """Not a port that is published, the next flag, or a manual's word for the value."""
    other = r"(?i)[\d.]+:[\d:]+(?:/\w+)?|\d{1,5}|--?[a-z-]+|pass(?:word)?|.*\[redacted.*"
    return _is_given(found) and not compiled(other).fullmatch(found["secret"])


def _is_in_query(found: Found) -> bool:
    """Oracle needs no quotes, but neither does "identified by its name"."""
    if found["quote"] in ("'", '"') and compiled(r"(?!identified\s+by\s)").match(found[0]):
        return _is_argument(found)
    is_statement = found[0].startswith("IDENTIFIED") or compiled(r"(?i)\b(?:user|grant)\b").search(
        found.string, max(found.start() - 60, 0), found.start()
    )
    ends = compiled(r"(?m)[\"']?(?:;|$| [A-Z]{4})").match(found.string, found.end())
    return bool(is_statement and ends) and (
        looks_like_password(found["secret"]) or (found["quote"] == "'" and _is_argument(found))
    )


def _is_login(found: Found) -> bool:
    """Basic authentication sends `name:password` in Base64."""
    try:
        login = a2b_base64(found["secret"] + "==")
    except ValueError:
        return False
    return b":" in login and login.isascii() and login.decode().isprintable()


def _command(programs: str, flag: str) -> Detector:
    pattern = rf"(?<![\w-])(?:{'|'.join(programs.split())})(?:\.exe)?{_ARGUMENTS}{flag}{VALUE}"
    return Detector("password", programs, pattern, _is_argument)


DETECTORS = (
    Detector("password", "://", _IN_URL, _is_given),
    Detector("password", "@tcp( @unix(", _IN_GO_ADDRESS, _is_given),
    Detector("password", "jdbc:oracle sqlplus expdp impdp", _IN_ORACLE_ADDRESS, _is_given),
    Detector("token", "://", _AS_URL_USER, _is_random),
    Detector("token", "sig= signature=", _SIGNED_URL),
    Detector("token", "session= sessid sessionid connect.sid", _COOKIE, _is_random),
    Detector("token", "bearer", _BEARER, _is_random),
    Detector("token", "basic", _BASIC, _is_login),
    Detector("token", "authorization", _AUTHORIZATION, _is_random),
    Detector("password", "identified password", _IN_SQL + VALUE, _is_in_query),
    Detector("password", "auth credential( .login(", _LOGIN_PAIR + VALUE, _is_argument),
    Detector("password", "cred log sign account: user: pass", _SAID_PAIR + VALUE, _is_password),
    Detector("password", "@ email]", _AFTER_ADDRESS + VALUE, _follows_address),
    Detector("password", ":0000 :*:", _IN_PGPASS, _is_in_pgpass),
    Detector("token", "vault curl", _TOKEN_AS_LOGIN, _is_random),
    Detector("password", "sudo passw", _PIPED, _is_argument),
    *(_command(programs, flag) for programs, flag in _FLAGS.items()),
)
