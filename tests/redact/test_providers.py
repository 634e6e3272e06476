"""A made-up value for each kind of key that gitleaks lists, from its prefix and length.

In a shape, `<a32>` stands for 32 characters of the alphabet `a`.
"""

import random
import re
import string

import pytest

from memcurator.redact import redact

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "d": string.digits,
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "u": string.ascii_uppercase + "234567",
    "w": string.ascii_letters + string.digits + "_-",
}
UUID = "<h8>-<h4>-<h4>-<h4>-<h12>"
MARKED_SHAPES = """
    1password:A3-<u6>-<u11>-<u5>-<u5>-<u5> 1password:ops_eyJ<b250> adobe:p8e-<a32>
    age:AGE-SECRET-KEY-1<u58> airtable:pat<a14>.<h64> alibaba:LTAI<a20>
    anthropic:sk-ant-admin01-<w93>AA anthropic:sk-ant-api03-<w93>AA artifactory:AKCp<a69>
    artifactory:cmVmd<a59> atlassian:ATATT3<w186> authress:sc_<a12>.<a4>.acc_<l12>.<b60>
    aws:AKIA<u16> bedrock:ABSK<b120> bedrock:bedrock-api-key-<b200> azure:<a3>8Q~<w33>a
    clickhouse:4b1d<a38> clojars:CLOJARS_<l60> cloudflare:v1.0-<h24>-<h146> databricks:dapi<h32>
    defined:dnkey-<u26>-<u52> digitalocean:doo_v1_<h64> digitalocean:dop_v1_<h64>
    digitalocean:dor_v1_<h64> discord:M<a23>.<w6>.<w38> doppler:dp.pt.<a43> dropbox:sl.<w135>
    duffel:duffel_live_<w43> dynatrace:dt0c01.<u24>.<u64> easypost:EZAK<a54> easypost:EZTK<a54>
    facebook:<d15>|<w27> facebook:EAAC<a120> flutterwave:FLWSECK_TEST-<h12>
    flutterwave:FLWSECK_TEST-<h32>-X fly:fo1_<w43> frameio:fio-u-<w64> freemius:sk_<a29>
    google:AIza<w35> github:ghs_<a36> github:github_pat_<a22>_<a59> github:gho_<a36>
    github:ghp_<a36> github:ghr_<a36> gitlab:glcbt-<a2>_<w20> gitlab:gldt-<w20> gitlab:glffct-<w20>
    gitlab:glft-<w20> gitlab:glimt-<w25> gitlab:glagent-<w50> gitlab:gloas-<w64> gitlab:glpat-<w20>
    gitlab:glpat-<w40>.<l9> gitlab:glptt-<h40> gitlab:GR1348941<w20> gitlab:glrt-<w20>
    gitlab:glrt-t1_<w40>.<l9> gitlab:glsoat-<w20> gitlab:_gitlab_session=<l32> grafana:eyJrIjoi<a90>
    grafana:glc_<b80> grafana:glsa_<a32>_<h8> harness:pat.<w22>.<a24>.<a20>
    terraform:<a14>.atlasv1.<w67> heroku:HRKU-AA<w58> huggingface:hf_<a34> huggingface:api_org_<a34>
    infracost:ico-<a32> intra42:s-s4t2ud-<h64> jwt:eyJ<a30>.eyJ<w60>.<w43> jwt:ZXlKaGJHY2lP<a90>
    linear:lin_api_<a40> mailchimp:<h32>-us14 mailgun:key-<h32> mapbox:pk.eyJ<a57>.<a22>
    maxmind:<a6>_<a29>_mmk newrelic:NRJS-<h19> newrelic:NRII-<a32> newrelic:NRAK-<u27>
    teams:https://a.webhook.office.com/webhookb2/<h8>@<h8>/IncomingWebhook/<h32>
    notion:ntn_<d11><a35> npm:npm_<a36> octopus:API-<u26> openai:sk-proj-<w156>
    openshift:sha256~<w43> perplexity:pplx-<a48> planetscale:pscale_tkn_<w43>
    planetscale:pscale_oauth_<w43> planetscale:pscale_pw_<w43> postman:PMAK-<h24>-<h34>
    prefect:pnu_<a36> pulumi:pul-<h40> pypi:pypi-Ag<w90> readme:rdme_<l70> rubygems:rubygems_<h48>
    scalingo:tk-us-<w48> sendgrid:SG.<w22>.<w43> brevo:xkeysib-<h64>-<a16>
    sentry:sntrys_eyJ<b90>_<b43> sentry:sntryu_<h64> settlemint:sm_aat_<a16> settlemint:sm_pat_<a16>
    settlemint:sm_sat_<a16> shippo:shippo_live_<h40> shopify:shpat_<h32> shopify:shpca_<h32>
    shopify:shppa_<h32> shopify:shpss_<h32> sidekiq:https://<h8>:<h8>@gems.example.com
    slack:xapp-1-<u11>-<d13>-<h64> slack:xoxb-<d12>-<d12>-<a24> slack:xoxe.xoxp-1-<u164>
    slack:xoxe-1-<u146> slack:xoxb-<d12>-<a24> slack:xoxo-<d9>-<d9>-<d9>-<h32> slack:xoxa-2-<a40>
    slack:xoxp-<d12>-<d12>-<d12>-<h32> slack:https://hooks.slack.com/services/<u9>/<u11>/<a24>
    sonar:squ_<h40> sourcegraph:sgp_<h16>_<h40> square:EAAA<w60> stripe:sk_prod_<a24>
    telegram:<d10>:AA<w33> twilio:SK<h32> typeform:tfp_<w59> vault:hvb.<w140> vault:hvs.<w95>
    yandex:AQVN<w36>
"""
# gitleaks, too, knows these only by the name that they are assigned to.
UNMARKED_SHAPES = f"""
    adafruit:<l32> airtable:<l17> algolia:<l32> alibaba:<l30> asana:<l32> beamer:b_<w44>
    bitbucket:<w64> bittrex:<l32> meraki:<h40> cloudflare:<w40> cloudflare:<h37> codecov:<l32>
    cohere:<a40> coinbase:<w64> confluent:<l16> confluent:<l64> contentful:<w43> datadog:<l40>
    discord:<h64> discord:<w32> droneci:<l32> dropbox:<l15> dropbox:<l11>AAAAAAAAAA<w43> etsy:<l24>
    facebook:<h32> fastly:<w32> finicity:<h32> finicity:<l20> finnhub:<l20> flickr:<l32>
    freshbooks:<l64> gitter:<w40> gocardless:live_<w40> heroku:{UUID} hubspot:{UUID} intercom:<w60>
    jfrog:<l73> jfrog:<l64> kraken:<b88> kucoin:<h24> kucoin:{UUID} launchdarkly:<w40> linear:<h32>
    linkedin:<l16> lob:live_<h35> looker:<l24> mailgun:<h32>-<h8>-<h8> mattermost:<l26>
    messagebird:<l25> netlify:<w43> nytimes:<w32> okta:00<w40> plaid:access-sandbox-{UUID}
    plaid:<l30> privateai:<l32> rapidapi:<w50> sendbird:<h40> sentry:<h64> sidekiq:<h8>:<h8>
    snyk:{UUID} squarespace:{UUID} sumologic:<l64> travis:<l22> twitch:<l30> twitter:<l45>
    twitter:<d18>-<a30> twitter:<l25> twitter:<l50> twitter:{"A" * 22}<a90> yandex:t1.<w40>.<w86>
    yandex:YC<w38> zendesk:<l40>
"""
MARKED, UNMARKED = MARKED_SHAPES.split(), UNMARKED_SHAPES.split()
BARE = "It failed with {value} again."
ASSIGNMENTS = ["{NAME}_TOKEN={value}", '{name}_secret = "{value}"', "{name}_api_key: {value}"]
HALF_HIDDEN = "sidekiq:https"  # the user's name in a URL stays
UNKNOWN_WHEN_BARE = ("clickhouse:", "facebook:<", HALF_HIDDEN)


def is_hidden(kind, form, seed=0):
    """Whether no stretch of six made-up characters is left."""
    name, shape = kind.split(":", 1)
    chance, parts = random.Random(f"{kind}{seed}"), []

    def make(gap):
        parts.append("".join(chance.choices(ALPHABETS[gap[1]], k=int(gap[2]))))
        return parts[-1]

    value = re.sub(r"<(\w)(\d+)>", make, shape)
    left = redact(form.format(name=name, NAME=name.upper(), value=value))
    return not any(part[at : at + 6] in left for part in parts for at in range(len(part) - 5))


@pytest.mark.parametrize("form", ASSIGNMENTS)
def test_every_kind_is_hidden_in_an_assignment(form):
    kinds = [kind for kind in MARKED + UNMARKED if not kind.startswith(HALF_HIDDEN)]
    assert [kind for kind in kinds if not is_hidden(kind, form)] == []


def test_a_kind_with_a_mark_of_its_own_is_hidden_bare():
    known = [kind for kind in MARKED if not kind.startswith(UNKNOWN_WHEN_BARE)]
    assert [kind for kind in known if not is_hidden(kind, BARE)] == []
