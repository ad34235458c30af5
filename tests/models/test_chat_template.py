from models.chat_template import ChatMarkup, chat_markup

TURNS = "{% for m in messages %}<{{ m.role }}>{{ m.content }}{{ eos_token }}{% endfor %}"


def test_markup_is_what_lies_between_the_messages():
    markup = chat_markup("{{ bos_token }}" + TURNS + "<assistant>", "^", "$")
    assert markup == ChatMarkup("^<system>", "$<user>", "$<assistant>", "$<user>")


def test_thinking_is_switched_off_in_every_turn():
    template = TURNS + "<assistant>{% if not enable_thinking %}<think></think>{% endif %}"
    assert chat_markup(template, "", "$").after_user == "$<assistant><think></think>"


def test_without_a_system_role_the_instructions_open_the_first_message():
    template = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}" + TURNS
    markup = chat_markup(template, "", "$")
    assert (markup.opening, markup.after_instructions) == ("<user>", "\n\n")


def test_a_missing_broken_or_unsafe_template_gives_plain_lines():
    for template in (None, "{% broken", "{{ messages.__class__.__mro__[1].__subclasses__() }}"):
        markup = chat_markup(template, "", "")
        assert markup == ChatMarkup(problem=markup.problem) and "chat template" in markup.problem


def test_a_template_that_asks_for_the_date_keeps_its_markup_and_gets_no_date():
    markup = chat_markup('Today: {{ strftime_now("%d %B %Y") }} ' + TURNS, "", "$")
    assert (markup.opening, markup.problem) == ("Today: unknown <system>", "")


def test_a_template_that_moves_the_system_text_to_the_last_turn_keeps_its_turn_markers():
    template = (
        "{% for m in messages if m.role != 'system' %}<{{ m.role }}>"
        "{% if loop.last and messages[0].role == 'system' %}{{ messages[0].content }} {% endif %}"
        "{{ m.content }}{% endfor %}<assistant>"
    )
    assert chat_markup(template, "", "") == ChatMarkup("<user>", "\n\n", "<assistant>", "<user>")


def test_a_thought_that_the_template_opens_is_closed():
    markup = chat_markup(TURNS + "<assistant><think>{{ '\\n' }}", "", "$")
    assert markup.after_user == "$<assistant><think>\n</think>\n\n"


def test_a_header_that_the_template_leaves_open_is_finished_as_in_an_earlier_reply():
    template = TURNS.replace(">{{ m.content", ">{{ '<final>' * (m.role == 'assistant') }}{{ m.content")
    assert chat_markup(template + "<assistant>", "", "$").after_user == "$<assistant><final>"
