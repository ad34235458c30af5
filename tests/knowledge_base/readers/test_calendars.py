import pytest

from tests.knowledge_base.readers.office_samples import article_of, items_of


def calendar(*events, head=""):
    body = "".join(f"BEGIN:VEVENT\nSUMMARY:Choir\n{event}\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\n{head}\n{body}END:VCALENDAR\n".replace("\n\n", "\n")


@pytest.mark.parametrize(
    ("head", "event", "facts"),
    [
        (
            "",
            "DTSTART:20300506T193000\nDURATION:PT1H\nLOCATION:Hall\\, upst\n airs",
            "Starts: Monday 6 May 2030, 19:30; Ends: Monday 6 May 2030, 20:30; Place: Hall, upstairs",
        ),
        ("X-WR-TIMEZONE:Europe/Oslo", "DTSTART:20300506T230000Z", "Starts: Tuesday 7 May 2030, 01:00 CEST"),
        ("", "DTSTART;VALUE=DATE:20300506\nDTEND;VALUE=DATE:20300507", "Starts: Monday 6 May 2030"),
        (
            "",
            "DTSTART;VALUE=DATE:20300506\nDTEND;VALUE=DATE:20300509",
            "Starts: Monday 6 May 2030; Ends: Wednesday 8 May 2030",
        ),
        (
            "",
            "RRULE:FREQ=MONTHLY;INTERVAL=2;BYDAY=-1FR;COUNT=4\nEXDATE;VALUE=DATE:20300531",
            "Repeats: every 2 months, on the last Friday, 4 times; Not on: Friday 31 May 2030",
        ),
        (
            "",
            "RRULE:BYDAY=MO\nATTENDEE;CN=Lee,Ann:mailto:ann@esk.test",
            "Repeats: BYDAY=MO; Guests: Lee, Ann",
        ),
        ("", "RRULE:FREQ=YEARLY;BYWEEKNO=20", "Repeats: FREQ=YEARLY BYWEEKNO=20"),
        (
            "METHOD:CANCEL",
            "ORGANIZER:mailto:bo@esk.test\nATTENDEE;CN=Zoë;PARTSTAT=DECLINED:mailto:zoe@esk.test",
            "Status: cancelled; Organiser: bo@esk.test; Guests: Zoë (declined)",
        ),
    ],
)
def test_an_event_is_one_line_of_facts(tmp_path, head, event, facts):
    assert article_of(tmp_path, "a.ics", calendar(event, head=head)).text == f"Choir\nEvent: Choir; {facts}"


def test_a_calendar_has_a_section_for_each_event_and_a_lone_event_has_its_date(tmp_path):
    events = ["DTSTART:20300506T193000\nDESCRIPTION:Bring music.\\nAnd tea.", "DTSTART:20300513T193000"]
    whole = article_of(tmp_path, "a.ics", calendar(*events, head="X-WR-CALNAME:Home"))
    assert (whole.title, len(whole.sections)) == ("Home", 2)
    lone = article_of(tmp_path, "b.ics", calendar(events[0]))
    assert (lone.title, lone.date) == ("Choir", "2030-05-06") and lone.text.endswith("music.\nAnd tea.")


def test_a_bad_date_costs_only_itself(tmp_path):
    text = article_of(
        tmp_path, "a.ics", calendar("DTSTART:soon\nLOCATION:Hall", "DTSTART:20300513T193000")
    ).text
    assert "Place: Hall; Could not be read: DTSTART" in text and "13 May 2030" in text


def test_other_text_is_refused(tmp_path):
    assert "not really ICS" in items_of(tmp_path, "a.ics", "Just words.")[0].reason
