"""Personal data is found in any digits and masked, and other numbers are left alone. Every example is made up."""

import phonenumbers
import pyarrow as pa
import pytest

from corpus_audit.text.personal import masked, masked_text, matches
from corpus_audit.text.personal.phones import ARAB_REGIONS

ARABIC_INDIC = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")
PERSIAN = str.maketrans("0123456789", "۰۱۲۳۴۵۶۷۸۹")


def mask(text):
    return masked(pa.array([text]))[0].as_py()


@pytest.mark.parametrize("digits", [{}, ARABIC_INDIC, PERSIAN])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ابعتلي على01112345678بكرة", "ابعتلي على[PHONE]بكرة"),
        ("عندي +962 7 9555 0142 3 مرات", "عندي [PHONE] 3 مرات"),
        ("0551230987 0551230988", "[PHONE] [PHONE]"),
        ("0551230987-0551230988", "[PHONE]-[PHONE]"),
        ("0551230987,0551230988", "[PHONE],[PHONE]"),
        ("هنا 966551230987+", "هنا [PHONE]+"),
        ("هنا \u202a+20 111 234\u00a05678\u202c", "هنا \u202a[PHONE]\u202c"),
        ("06 61 23 45 98 عيط ليا", "[PHONE] عيط ليا"),
        ("للتواصل واتساب: 55512398", "للتواصل واتساب: [PHONE]"),
        ("see https://wa.me/96555512398 now", "see https://wa.me/[PHONE] now"),
        ("Ring (202) 555-0147, or (+44 20 7946 0958).", "Ring [PHONE], or ([PHONE])."),
        ("Tel:+33 (0)6 39 98 12 34", "Tel:[PHONE]"),
        ("راسلنيsalma.k7@mail.example.org.", "راسلني[EMAIL]."),
        ("0551230987@example.net", "[EMAIL]"),
        ("حول على JO94 CBJO 0010 0000 0000 0131 0003 02 5 دنانير", "حول على [IBAN] 5 دنانير"),
        ("iban: gb82west12345698765432.", "iban: [IBAN]."),
        ("5555-5555-5555-4444 12/29", "[CARD] 12/29"),
        ("amex 3782 822463 10005", "amex [CARD]"),
        ("سجل 29503150101234 عندك", "سجل [NATIONAL_ID] عندك"),
        ("784-1990-1234567-6", "[NATIONAL_ID]"),
        ("رقم الهوية الوطنية هو 1098765432", "رقم الهوية الوطنية هو [NATIONAL_ID]"),
        ("ma CIN: BK123987", "ma CIN: [NATIONAL_ID]"),
    ],
)
def test_personal_data_is_masked_in_any_digits(text, expected, digits):
    assert mask(text.translate(digits)) == expected.translate(digits)


@pytest.mark.parametrize("region", ARAB_REGIONS.split())
def test_each_arab_country_s_mobile_is_found_however_it_is_written(region):
    number = phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE)
    formats = phonenumbers.PhoneNumberFormat
    compact = phonenumbers.format_number(number, formats.E164)
    for written in (compact, f"00{compact[1:]}", phonenumbers.format_number(number, formats.INTERNATIONAL)):
        assert mask(f"وصل {written} امبارح") == "وصل [PHONE] امبارح"
    assert mask(f"جوالي {phonenumbers.format_number(number, formats.NATIONAL)}") == "جوالي [PHONE]"


@pytest.mark.parametrize("digits", [{}, ARABIC_INDIC])
@pytest.mark.parametrize(
    "text",
    [
        "اتصل يوم 05-11-2023 10:30",
        "call on 2023-11-05 or 20231105",
        "stamp 201011121530 and 20101112153045 and 1699999321",
        "الجوال سعره 25750300 ليرة",
        "my phone cost 55 000 000",
        "tweet 1199887766554433221 and 499887766554433221",
        "https://example.com/status/0551230987",
        "pi is 3.0551230987 and e is 0.4111111111111111",
        "seasons 2018-2019 2020-2021",
        "so 900-250-1200=-550 and 12+201112345678=201112345690",
        "ISBN 0551230987",
        "رقم الطلب 0551230987",
        "01 02 03 04 05 06 07 08 09 10 11 12",
        "host 192.168.100.200",
        "4111 1111 1111 1112 fails its checksum, as does GB83WEST12345698765432",
        "logo@2x.png, git@example.com:a/b, @someone.else and thanks@you.Next",
        "55512398 has no word to say what it is",
    ],
)
def test_other_numbers_are_left_alone(text, digits):
    assert matches(text.translate(digits)) == []


def test_matches_count_code_points_and_arrays_keep_their_nulls():
    text = "😀 a@example.com و ٠٥٥١٢٣٠٩٨٧"
    assert [(m.start, m.end, m.replacement) for m in matches(text)] == [(2, 15, "[EMAIL]"), (18, 28, "[PHONE]")]
    texts = pa.chunked_array([[None, text], ["plain"]], pa.large_string())
    assert masked(texts).to_pylist() == [None, masked_text(text), "plain"]
    assert masked(pa.nulls(2)).to_pylist() == [None, None]
