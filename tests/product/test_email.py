"""The draft arrives whole, and a user's text cannot add a header."""

import smtplib
import socket
from email import message_from_bytes, policy
from pathlib import Path
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from commands import Markup, customers, refusal, run

import explainer


def parsed(content):
    message = message_from_bytes(content, policy=policy.default)
    assert not [defect for part in message.walk() for defect in part.defects]
    assert not [defect for value in message.values() for defect in value.defects]
    return message


@pytest.fixture(scope="module")
def report():
    return explainer.explain(customers(), target="outcome", title="Churn\r\nBcc: x@example.com")


@pytest.fixture
def deliver():
    arrived = []

    async def receive(server, session, envelope):
        arrived.append(envelope)
        return "250 OK"

    def deliver(message):
        with smtplib.SMTP("127.0.0.1", port, local_hostname="localhost") as client:
            client.send_message(message, from_addr="analyst@example.com")
        return arrived.pop()

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Controller(
        SimpleNamespace(handle_DATA=receive), "127.0.0.1", port, server_hostname="t"
    )
    server.start()
    yield deliver
    server.stop()


def test_a_draft_arrives_with_the_same_pdf_and_its_korean(tree, deliver):
    subject, name = "고객 이탈 보고서: 누가, 왜 떠나는가에 대한 이번 분기의 분석", "이탈 보고서"
    options = ["--to", "a@example.com", "--to", "김 팀장 <b@example.com>", "--subject", subject]
    run("report", "model.pkl", *options, "-o", f"{name}.eml", "-o", "report.pdf")
    envelope = deliver(parsed(Path(f"{name}.eml").read_bytes()))
    message = parsed(envelope.content)
    [attachment] = message.iter_attachments()
    assert envelope.rcpt_tos == ["a@example.com", "b@example.com"]
    assert (message["Subject"], attachment.get_filename()) == (subject, f"{name}.pdf")
    assert message["To"].addresses[1].display_name == "김 팀장"
    assert attachment.get_content() == Path("report.pdf").read_bytes()


def test_the_body_is_one_that_mail_clients_show(report):
    message = parsed(report.email().as_bytes())
    html = message.get_body(["html"]).get_content()
    page = Markup(html)
    [picture] = [part for part in message.walk() if part.get_content_type() == "image/png"]
    assert [tag["src"] for _, tag in page.tags if "src" in tag] == [
        f"cid:{picture['Content-ID'].strip('<>')}"
    ]
    assert picture.get_content().startswith(b"\x89PNG")
    assert len(html.encode()) < 100_000
    assert not page.names & {"svg", "script", "link"}
    assert not any(mark in html for mark in ("url(", "var(", "data:", "https://"))
    assert "churn" in message.get_body(["plain"]).get_content()
    assert message["X-Unsent"] == "1"


@pytest.mark.parametrize(
    "subject",
    [None, "Hi\nBcc: x@example.com", "=?utf-8?q?Hi=0D=0ABcc:_x@example.com?=", "Hi\u2028Bcc: x"],
)
def test_a_line_break_adds_no_header(report, deliver, subject):
    draft = report.email("a@example.com", subject, filename="r\r\nBcc: x@example.com.pdf")
    assert not any("Bcc" in part for part in parsed(draft.as_bytes()).walk())
    envelope = deliver(draft)
    message = parsed(envelope.content)
    assert envelope.rcpt_tos == ["a@example.com"]
    assert "Bcc" not in message
    assert "Bcc" in message["Subject"]
    assert next(message.iter_attachments()).get_content() == report.pdf()


@pytest.mark.parametrize("address", ["a@example.com\nBcc: x@example.com", "nobody", "a@"])
def test_a_bad_address_is_refused(report, address):
    with pytest.raises(explainer.ExplainerError, match="address"):
        report.email(address)


def test_a_bad_address_writes_nothing(tree):
    assert "nobody" in refusal("report", "model.pkl", "--to", "nobody", "-o", "r.eml", code=2)
    assert not Path("r.eml").exists()
