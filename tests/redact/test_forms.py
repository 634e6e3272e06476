"""The ways in which a value is tied to its name, and the ordinary text that resembles them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcurator.redact import redact
from tests.redact.made_up import HEX, noise

PASSWORD_FORMS = [
    "DB_PASSWORD_REPLICA=§",
    "password2: §",
    'passwordConfirm = "§"',
    "mail.pass=§",
    "my password is “§”, thanks",
    "le mot de passe est «\u00a0§\u00a0»",
    "パスワードは「§」です",
    "password\u202f=\u2003\u2018§\u2019",
    "password\uff1a§",
    '[{"key": "smtp.password", "type": "secret", "value": "§"}]',
    r"{\"Name\":\"ADMIN_PASSWORD\",\"Value\":\"§\"}",
    '{"value": "§", "name": "DB_PASSWORD"}',
    "- name: REDIS_PASSWORD\n  value: §\n- name: PORT",
    "12\t- name: REDIS_PASSWORD\n13\t  value: §",
    "ParameterKey=DbPassword,ParameterValue=§",
    'variable "db_password" {\n  type = string\n  default = "§"\n}',
    '<add key="ClearTextPassword" value="§" />',
    '<property name="password">§</property>',
    "<name>db.password</name>\n<value>§</value>",
    "<password>\n  §\n</password>",
    "password: >-\n  §\nport: 1",
    "The password for staging:\n\n```\n§\n```",
    'environ.get("DB_PASSWORD", "§")',
    "process.env.DB_PASSWORD ?? '§'",
    'env::var("DB_PASSWORD").unwrap_or("§")',
    "${DB_PASSWORD:-§}",
    "password: ${DB_PASSWORD:§}",
    'def connect(password: str | None = "§"):',
    'add_argument("--password", type=str, default="§")',
    'source.setPassword("§");',
    'if password == "§":',
    "ALTER ROLE shop WITH LOGIN PASSWORD '§';",
    "create user 'a'@'%' identified with caching_sha2_password by '§';",
    "CREATE USER shop IDENTIFIED BY §;",
    "SET PASSWORD FOR 'a'@'b' = PASSWORD('§');",
    "CREATE LOGIN shop WITH PASSWORD = N'§'",
    "INSERT INTO users (name, password) VALUES ('ann', '§');",
    "Driver={SQL Server};UID=sa;PWD={§};",
    "Host=db; Password=§; Pooling=true",
    "shop:§@tcp(db:3306)/shop",
    "sqlplus shop/§@db",
    "mongosh -u root -p § shop",
    "sqlcmd -S db -U sa -P '§'",
    "curl -s \\\n  -u ann:§ host",
    "az login --service-principal -u app -p §",
    "keytool -list -storepass §",
    "openssl pkcs12 -export -passout pass:§",
    "unzip -P § a.zip",
    "htpasswd -bc .htpasswd ann §",
    "echo § | docker login -u ann --password-stdin",
    "echo 'root:§' | chpasswd",
    '["--password", "§"]',
    'get(url, auth=("ann", "§"))',
    "| **Password** | `§` |",
    "| DB_PASSWORD | for the replica | § |",
    "| User | Password | Role |\n|---|---|---|\n| ann | § | admin |\n| bob | § | guest |",
    " id │ password\n────┼────\n 1  │ §",
    "user,password\nann,§",
    "DB_PASSWORD_STAGE=§",
    "user: ann, pass: §",
    "$pass = '§';",
    "rootpw §",
    "<td>Password</td><td>§</td>",
    "Password for the guest:    §",
    "Type § as the admin password",
    "Sign in with ann / § first",
    "localhost:5432:*:ann:§",
    "Put db.internal:15432:shop:ann:§ in the file",
    "echo '*:*:*:ann:§' >> ~/.pgpass",
    "Try ann@example.com / § on staging",
    "**ann@example.com** / `§`",
    "Try ann@example.com : § on staging",
    "Demo account: ann / §",
    "net user ann § /add",
    "Password .... §",
]
KEY_FORMS = [
    "PAYMENTS_SECRET_EU=§",
    "apiKeyV2: §",
    "maps_key: §",
    "the token for CI is\n§",
    'config("API_KEY", default="§")',
    "| API key | § |",
    "This is the mailer key: §",
    "export KEY=§",
    "HASH_SALT=§",
    'pepper = "§"',
    "X-Shop-Key: §",
    '<meta name="csrf-token" content="§">',
    "AZURE_STORAGE_KEY=§",
    "next=%2Fa%3Ftoken%3D§%26b",
    '"api_keys": ["§"]',
    "gh secret set NPM_TOKEN --body §",
]
TOKEN_FORMS = [
    "Authorization: §",
    "curl -u §: host",
    "vault login §",
    'headers["Authorization"] = "§"',
    "setHeader('Authorization', 'SSWS §')",
    "Proxy-Authorization:\u00a0Bearer\u00a0§",
]
DOTTED = f"{noise(18)}.{noise(7)}.{noise(27)}"
CASES = [
    *[
        (form, "password", s)
        for form in PASSWORD_FORMS
        for s in ("Vq7" + "tm2Lx", "plum!" + "Tree4")
    ],
    *[(form, "key", secret) for form in KEY_FORMS for secret in (HEX, DOTTED)],
    *[(form, "token", secret) for form in TOKEN_FORMS for secret in (HEX, DOTTED)],
]


@pytest.mark.parametrize(("form", "kind", "secret"), CASES)
def test_only_the_value_is_hidden(form, kind, secret):
    hidden = form.replace("§", f"[redacted {kind}]")
    assert redact(form.replace("§", secret)) == hidden
    assert redact(hidden) == hidden


def test_a_key_is_hidden_past_its_dots_but_not_past_its_sentence():
    key = f"sk-{noise(20)}.{noise(32)}"
    assert redact(f"Use {key}.Otherwise stop") == "Use [redacted key].Otherwise stop"


def test_a_password_after_an_address_and_a_slash_is_hidden_but_a_path_is_not():
    assert redact("Try ann@example.com/Plum7!kettle now").endswith("/[redacted password] now")
    assert redact("Try ann@example.com/inbox2 now").endswith("/inbox2 now")


def test_a_very_long_value_is_hidden_whole():
    assert redact(f"token={noise(3000)} next") == "token=[redacted key] next"


HARMLESS = [
    "The password change/v3 route is slow, and the password is sha256-hashed.",
    "The password is utf-8 encoded; the password is 8-64 characters; password 2FA is on.",
    "Keep it in 1Password (op://vault/item2), see [password rules](docs/rules2.md).",
    "Fix the password AUTH-1234 bug, the password step2 form and password i18n.",
    "PASSWORD_MIN_LENGTH=12 PASSWORD_HASHER=argon2id PASSWORD_RESET_TIMEOUT=3600",
    f"TOKEN_ID={HEX} secretName: tls-cert2 public_key={HEX} cache_key: {HEX}",
    'passwordLabel = "Your password", passwordPrompt: "Type it again"',
    'name = input("Password: ") + other("x2y2z2")',
    'fields = ["password", "username"]; errors.add("password", "is too short")',
    'load("PasswordManager", "urllib2"); password.encode("latin1"); password = passphrase',
    r"grep 'password\|S3_BUCKET\|x' .env; the login form has a -p flag; the token is o200k_base",
    "Use argon2id as the password hash. The second pass: 45/45. Log in at localhost:3000.",
    'echo "pass=$pass fail=$fail"',
    "API_KEY=\nREGION=europe2west\nDB_PASSWORD=\nDB_PORT=5432",
    "password:\n  minLength: 12\n  type: string",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password",
    '<label for="password">Secret</label> <input type="password" value={password} />',
    "${DB_PASSWORD:?missing} ${API_KEY:-} ${TOKEN:-$OTHER} Server=db;Pwd={password};",
    "Each user is identified by 'email', and rows are identified by uuid4.",
    "docker run --name mongo -p 27017:27017 mongo; docker run mysql -p3306:3306",
    "| password | varchar(255) | required |\n| token | string | expires after 24h |",
    "| Token | Value |\n|---|---|\n| gray100 | #f5f5f5 |",
    "Authorization: required. Authorization: Bearer <token>. Authorization: OAuth2 scopes",
    "postgres://user:secret@host and user:password@tcp(db)/shop",
    "Write to ann@example.com, a@example.org or bob@mail.example.net",
    "Write to a@shop.test, b@x.invalid or c@y.example",
    "Pin postgres@16.alpine, then ask ann@example.com / bob@example.com / 2026-03-04.",
    f"SALT_ROUNDS=12; salt = bcrypt.gensalt(); salt: 'per-user'; the cache key: {HEX}",
    "app.py:1204:error:bad:value 2001:4860:abcd:ef01:88a8 the primary key: order_id",
    "The routes /Users/new and /home/feed, then `/Users/42`.",
    "Call me at 198.51.100.42, root@203.0.113.7 or 2001:db8::1",
    "“Typographic” quotes,\u00a0odd\u2003spaces and │ boxes stay as they were.",
]


@pytest.mark.parametrize("text", HARMLESS)
def test_text_that_only_resembles_a_secret_is_left_alone(text):
    assert redact(text) == text


PIECES = [part for form in PASSWORD_FORMS + KEY_FORMS + TOKEN_FORMS for part in form.split("§")]


@given(
    st.lists(st.sampled_from(PIECES) | st.sampled_from([HEX, "hunter22", " ", "\n"]), max_size=9)
)
def test_redacting_mixed_forms_twice_changes_nothing(pieces):
    once = redact("".join(pieces))
    assert redact(once) == once
