"""The report as an email draft. Nothing here opens a connection."""

import re
from collections.abc import Sequence
from email import policy
from email.errors import MessageError
from email.header import Header
from email.message import EmailMessage
from hashlib import sha256

from explainer.documents.images import as_png
from explainer.documents.pages import Pages
from explainer.documents.templating import render
from explainer.errors import UsageError
from explainer.words.blocks import DecisionMap, Section, flattened
from explainer.words.wording import one_line

MAIL_ZOOM = 2.0
# Seven-bit throughout, so that any server passes it on unchanged.
_POLICY = policy.SMTP.clone(cte_type="7bit")


def draft(
    sections: Sequence[Section],
    pages: Pages,
    pdf: bytes,
    file_name: str,
    subject: str | None,
    to: Sequence[str],
    sender: Sequence[str],
) -> EmailMessage:
    """The body is the first section, and the decision map if there is one."""
    message = EmailMessage(_POLICY)
    _set_subject(message, one_line(subject or pages.title))
    _set_addresses(message, "To", to)
    _set_addresses(message, "From", sender)
    message["X-Unsent"] = "1"  # Outlook then opens it as a draft
    token = sha256(pdf).hexdigest()[:24]  # in place of random ones, so that runs are repeatable
    picture_id = f"diagram.{token}@explainer.invalid"
    count = 1 + sum(section.joins_first_page for section in sections)
    later = flattened(block for section in sections[count:] for block in section.blocks)
    blocks = [block for section in sections[:count] for block in section.blocks]
    blocks += [block for block in later if isinstance(block, DecisionMap)]
    message.set_content(render("email.txt", pages, blocks=blocks))
    page = render("email.html", pages, blocks=blocks, picture_id=picture_id)
    message.add_alternative(page, subtype="html")
    if any(isinstance(block, DecisionMap) for block in blocks):
        _add_diagram(message, pages, picture_id)
    message.add_attachment(pdf, "application", "pdf", filename=one_line(file_name))
    for number, part in enumerate(part for part in message.walk() if part.is_multipart()):
        part.set_boundary(f"=_{number}_{token}")
    return message


def _add_diagram(message: EmailMessage, pages: Pages, picture_id: str) -> None:
    *_, body = message.iter_parts()
    png = as_png(pages, *pages.diagram.small_poster(pages.map.heading), zoom=MAIL_ZOOM)
    body.add_related(
        png, "image", "png", cid=f"<{picture_id}>", disposition="inline", filename="diagram.png"
    )
    body.set_param("type", "text/html")  # RFC 2387 requires it


def _set_subject(message: EmailMessage, subject: str) -> None:
    if "=?" in subject:  # it would be decoded as an encoded word, which may hold a line break
        message.set_raw("Subject", Header(subject, "utf-8", header_name="Subject").encode())
    else:
        message["Subject"] = subject


def _set_addresses(message: EmailMessage, name: str, addresses: Sequence[str]) -> None:
    if not addresses:
        return
    # Outlook lists addresses with semicolons, but one in a quoted name is a part of that name.
    text = re.sub(r'("(?:\\.|[^"\\])*")|;', lambda found: found[1] or ",", ", ".join(addresses))
    try:
        message[name] = text
        header = message[name]
        is_sound = header.addresses and all(
            each.domain and each.addr_spec.isascii() for each in header.addresses
        )
        is_sound = is_sound and not header.defects and one_line(text) == text
    except (ValueError, IndexError, MessageError):
        is_sound = False
    if not is_sound:
        raise UsageError(
            f'"{one_line(text)}" is not a list of email addresses. Write each as '
            "name@example.com, with commas between them."
        )
