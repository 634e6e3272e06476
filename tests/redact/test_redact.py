import string
from base64 import b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcurator.redact import is_redacted, redact, redact_secrets, secrets_in
from tests.redact.made_up import HEX, UUID, noise, pem

AWS_ID = "AKIA" + noise(16, string.ascii_uppercase + "234567")
CARD = "4111" + " 1111" * 3
KEYS = [
    "AIza" + noise(35),
    "AQ." + noise(20) + "_-" + noise(28),
    "ya29." + noise(60),
    AWS_ID,
    "sk-" + noise(48),
    "sk-ant-api03-" + noise(10) + "-" + noise(80),
    "sk-proj-" + noise(12) + "_" + noise(70),
    "sk-or-v1-" + HEX,
    "sk_live_" + noise(24),
    "whsec_" + noise(32),
    "ghp_" + noise(36),
    "github_pat_" + noise(22) + "_" + noise(59),
    "glpat-" + noise(20),
    "xoxb-" + "1234567890-" + noise(24),
    "npm_" + noise(36),
    "hf_" + noise(34),
    "pypi-Ag" + noise(60),
    "SG." + noise(22) + "." + noise(43),
]


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[:8])
@pytest.mark.parametrize("frame", ["Use {}.", "`{}`", r"line\n{}\nline", "キーは{}です"])
def test_a_providers_key_is_hidden(key, frame):
    assert redact(frame.format(key)) == frame.format("[redacted key]")


HIDDEN = {
    "password": [
        ("postgres://app:{}@db.internal:5432/shop", "s3cr3t"),
        ("redis://:{}@cache", "p@ssw0rd"),
        ("amqp://app:{}@queue", "pa/ss#1"),
        ("DB_PASSWORD={} make seed", "supersecret"),
        ("PGPASSWORD={} psql", "postgres"),
        ("SMTP_PASS={}", "a;b,c9!"),
        ('password = "{}"', "correct horse battery"),
        ('{{"password": "{}", "port": 1}}', "Tr0ub(dor"),
        (r"{{\"password\":\"{}\"}}", "letmein"),
        ('password: str = "{}"', "letmein"),
        ("password: {}", "swordfish"),
        ("**Password:** {}", "hunter22"),
        ("<password>{}</password>", "letmein"),
        ("Server=db;Pwd={};Timeout=5", "letmein"),
        ("The password is {}.", "hunter2"),
        ("my password is {}, so use that", "swordfish"),
        ("the password for the staging box is {} for now", "Winter2026!"),
        ("The admin password is `{}`", "letmein"),
        ("log in as admin with password {} first", "P@ssw0rd"),
        ("Das Passwort ist {}", "Grüße123"),
        ("パスワードは{}です", "hunter2"),
        ("login --password {}", "swordfish"),
        ("curl -s -u admin:{} localhost", "letmein"),
        ("mysql -u root -p{} shop", "letmein"),
        ("sshpass -p '{}' ssh box", "let me in"),
    ],
    "key": [
        ("export API_KEY={}", noise(12)),
        ("JWT_SECRET={}", "keyboardcat"),
        ("MAPS_KEY={}", noise(24)),
        ("aws_secret_access_key = {}", "/" + noise(19) + "+" + noise(19)),
        ("client_secret: '{}'", "not-very-random"),
        ("x-api-key: {}", UUID),
        ('os.environ["ACME_TOKEN"] = "{}"', HEX),
        ("//host/:_authToken={}", noise(30)),
        ("https://host/v1?access_token={}&page=2", noise(18)),
        ("The deploy token is {}.", HEX),
        ("use the API key {} there", noise(32)),
        ("deploy --token {}", noise(10)),
    ],
    "token": [
        ("got {} back", ".".join(["eyJ" + noise(17), "eyJ" + noise(40), noise(43)])),
        ('-H "Authorization: Bearer {}"', noise(14)),
        ("Authorization: Basic {}", b64encode(b"user:pass").decode()),
        ("Cookie: sessionid={}; theme=dark", noise(32)),
        ("https://{}@github.com/acme/shop", HEX),
        ("https://hooks.slack.com/services/{}", "T0001/B0002/" + noise(24)),
        ("https://host/blob?sv=2&sig={}", noise(44)),
    ],
    "private key": [
        ("a\n{}\nb", "\n".join([pem("BEGIN"), noise(64), noise(9), pem("END")])),
        ('"{}"', r"\n".join([pem("BEGIN"), noise(64), pem("END")])),
        ("{}\nand it was cut", "\n".join([pem("BEGIN"), noise(64), noise(30)])),
        ("tail:\n{}", "\n".join([noise(64), noise(64), noise(9), pem("END")])),
    ],
    "email": [
        ("Ask {}.", "ann.lee+ci@shop.co.uk"),
        ("Ann <{}>", "josé@notexample.com"),
        ("連絡は{}まで", "12345@163.com"),
    ],
    "phone": [
        ("Ring {}.", "+1 415 555 0134"),
        ("Ring {}", "+44 (0)20 7946 0958"),
        ("Ring {}", "+4915112345678"),
        ("Ring {} now", "(415) 555-0134"),
        ("Ring {}", "415-555-0134"),
        ("番号は{}です", "090-1234-5678"),
        ("my phone number is {}", "020 7946 0958"),
    ],
    "card": [
        ("Pay with {}.", CARD),
        ("card={}", CARD.replace(" ", "")),
        ("Amex {}", "3782-" + "822463-" + "10005"),
    ],
}
CASES = [(kind, frame, secret) for kind, cases in HIDDEN.items() for frame, secret in cases]


@pytest.mark.parametrize(("kind", "frame", "secret"), CASES, ids=[case[1] for case in CASES])
def test_only_the_secret_is_hidden(kind, frame, secret):
    text = frame.format(secret)
    redacted = redact(text)
    assert redacted == frame.format(f"[redacted {kind}]")
    assert secrets_in(text) == [kind]
    assert is_redacted(redacted)
    assert secrets_in(redacted) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See /home/ann/shop/app.py:3", "See ~/shop/app.py:3"),
        ("cd /Users/ann.lee.", "cd ~."),
        ("HOME=/home/ann and C:/Users/ann", "HOME=~ and ~"),
        ("file:///Users/ann/a", "file://~/a"),
        ("PATH=/bin:/home/ann/bin", "PATH=/bin:~/bin"),
        (r"a\n/home/ann/b", r"a\n~/b"),
        (r"C:\Users\Ann Lee\shop", r"~\shop"),
        (r"C:\\Users\\ann\\shop", r"~\\shop"),
        ("/mnt/c/Users/ann/shop", "~/shop"),
        ("/home/ann/.claude/projects/-home-ann-shop", "~/.claude/projects/-home-~-shop"),
    ],
)
def test_a_home_folder_loses_its_user_name(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "The token is refreshed hourly, and the password is hashed.",
        "The password is required. The password is incorrect. The secret is base64-encoded.",
        "The password is 12 characters; the token is 32-byte; the password is bcrypt-hashed",
        "Pass the password to `hash_it`, and the token to `refreshAccessTokenIfExpired`.",
        "Send a Bearer token; basic authentication is off; Basic HTML5Canvas support",
        'Leave the password "field" empty, or error: {"password": "Password is too short"}',
        "API_KEY=$VAR TOKEN=${CI_TOKEN} PASSWORD=%PASS% SECRET=$(cat key) API_KEY=<your-key>",
        "API_KEY=your-api-key-here token: ${{ secrets.GITHUB_TOKEN }} PASSWORD=******",
        "password: str, token: Optional[str] = None, secret: SecretStr, password: string;",
        "connect(password=password, token=oauth2_token, api_key=settings.api_key)",
        'password = os.environ["DB_PASSWORD"]; token = get_token(v2); password=args.pw',
        "private_key: Ed25519PrivateKey, if password == other2:",
        "max_tokens=4096 PRIMARY_KEY=customer_id TOKEN_URL=https://example.com/oauth2/token",
        "PASSWORD_FILE=/run/secrets/db1 SECRET_KEY=/run/secrets/key1 PWD=/srv/shop",
        "--- PASS: TestLogin2 (0.01s); first_pass=true; see password reset.py:12",
        "postgres://app:${DB_PASSWORD}@db and http://localhost:3000/@vite/client",
        "mysql -u root -p shop; curl -u $USER:$TOKEN host; mkdir -p build",
        "ghp_" + "x" * 36 + " and sk-learn-compatible-estimators and task-" + HEX,
        f"Fixed in {HEX}, request {UUID}, idempotency token {UUID}, sha256:{HEX}",
        "git@github.com:acme/shop.git ssh://deploy@host.example.com/shop",
        "ssh -p 22 deploy@host.example.com; scp a deploy@host.example.com:/srv",
        "pkg@1.2.3 @scope/pkg@2.0.0-beta.rc actions/checkout@v4 icon@2x.png getty@tty1.service",
        "v10.200.3000 192.168.100.200 2026-03-04T10:20:30+01:00 +0100 2026 1767225600000",
        "9007199254740991 4000000000000001 0.4111111111111111 +1000000000 +37.774929512",
        "@@ -120,7 +120,9 @@ sizes 256 512 1024, mobile 320 375 414 768",
        "src/pages/home/hero.tsx https://example.com/home/news GET /Users/me /users/42",
        "/home/runner/work /Users/Shared/a /home/$USER/a /Users/<name>/a ~/a",
        f"A key file opens with {pem('BEGIN')} and holds Base64.",
        "常にpnpmを使う。パスワードは保存しない。 می\u200cخواهم 👩\u200d💻",
    ],
)
def test_engineering_prose_is_left_alone(text):
    assert redact(text) == text
    assert secrets_in(text) == []
    assert not is_redacted(text)


def test_an_aws_secret_is_known_by_the_key_id_beside_it():
    assert redact(f"{AWS_ID},{noise(40)},{HEX}") == f"[redacted key],[redacted key],{HEX}"


@pytest.mark.parametrize("gap", ["\u200b", "\u200d", "\u034f", "\u202e", "\ufe0f", "\x1b[0m"])
def test_invisible_characters_do_not_hide_a_secret(gap):
    assert redact(gap.join(KEYS[0])) == "[redacted key]"


PIECES = [*KEYS[:5], CARD, "a@shop.io", "/home/ann", "password", "token", "hunter2", "Bearer"]


@given(st.lists(st.sampled_from([*PIECES, " is ", *" =:\"'`/@\n"]), max_size=12).map("".join))
def test_redacting_twice_changes_nothing(text):
    assert redact(redact(text)) == redact(text)


def test_a_secret_at_the_end_of_a_huge_line_is_found():
    filler = "a." * 20_000 + "1 " * 20_000 + "eyJ-" * 5_000 + "@://"
    assert redact(f"{filler} {KEYS[0]}") == f"{filler} [redacted key]"


@pytest.mark.parametrize(
    ("home", "text", "expected"),
    [
        ("/nfs/staff/ann", "see /nfs/staff/ann/shop or /nfs/staff/ann.", "see ~/shop or ~."),
        ("/nfs/staff/ann", "/nfs/staff/anna /x/nfs/staff/ann", "/nfs/staff/anna /x/nfs/staff/ann"),
        ("/home/ann", "Not /home/ann or /Users/ann, but /Users/new", "Not ~ or ~, but /Users/new"),
        ("/home/CORP/ann", "/home/CORP/ann/shop", "~/shop"),
        ("/root", "/root/.cache", "/root/.cache"),
    ],
)
def test_ones_own_home_is_hidden_wherever_it_lies(monkeypatch, home, text, expected):
    monkeypatch.setenv("HOME", home)
    assert redact(text) == expected


def test_bank_and_social_security_numbers_are_hidden():
    iban = "GB82 WEST 1234 " + "5698 7654 32"
    assert redact(f"{iban}, {iban.replace(' ', '')}") == "[redacted account], [redacted account]"
    assert redact("SSN 219-09-" + "9999.") == "SSN [redacted id number]."
    assert secrets_in(f"{iban.replace('82', '83')} 2026-01-1234 build-219-09-9999") == []


def test_personal_data_can_be_kept_while_secrets_go():
    text = "Ask ann@shop.io, see /home/ann/notes, DB_PASSWORD="
    assert redact_secrets(f"{text}hunter22") == f"{text}[redacted password]"


def test_an_escaped_line_break_is_no_part_of_an_address():
    assert redact(r'"import x\n@bp.route\n@RULES.md"') == r'"import x\n@bp.route\n@RULES.md"'
    assert redact(r'"Ask:\nkim@acme.io"') == r'"Ask:\n[redacted email]"'
