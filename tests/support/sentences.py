"""Model-written sentences, put together from parts so that a test can have as many as it needs."""

import random

# Each part in English, Standard Arabic, Egyptian, Levantine and Moroccan.
VARIETIES = ("English", "MSA", "Egyptian", "Levantine", "Moroccan")
OPENINGS = [
    ("I want to see", "أريد أن أرى", "عايز أشوف", "بدي شوف", "بغيت نشوف"),
    ("Why did you not bring", "لماذا لم تحضر", "ليه مجبتش", "ليش ما جبت هلق", "علاش ماجبتيش"),
    ("Nobody has sold", "لم يبع أحد", "محدش باع", "ما حدا باع", "حتا واحد ما باع"),
    ("We will now talk about", "سوف نتحدث الآن عن", "هنتكلم دلوقتي عن", "رح نحكي هلق عن", "غادي نهضرو دابا على"),
    ("Where is", "أين يوجد", "هو فين دلوقتي", "وين صار", "فين كاين"),
]
THINGS = [
    ("this book", "هذا الكتاب", "الكتاب ده", "هيدا الكتاب", "هاد الكتاب"),
    ("my new car", "سيارتي الجديدة", "العربية الجديدة بتاعتي", "السيارة الجديدة تبعي", "الطوموبيل ديالي"),
    ("the very large house", "المنزل الكبير جدا", "البيت الكبير أوي", "البيت الكبير كتير", "الدار الكبيرة بزاف"),
    ("the good bread", "ذلك الخبز الجيد", "العيش الحلو ده", "الخبز المنيح", "الخبز المزيان ديالنا"),
]
DETAILS = [
    ("in the old market", "في السوق القديم", "في السوق القديم", "بالسوق القديم", "فالسوق القديم"),
    ("with the neighbours", "مع أولئك الجيران", "مع الجيران دول", "مع الجيران هدول", "مع هادوك الجيران"),
    ("before the long holiday", "قبل العطلة الطويلة", "قبل الأجازة الطويلة", "قبل العطلة الطويلة", "قبل العطلة"),
    ("as you told me", "كما قلت لي", "زي ما قلتلي كده", "متل ما حكيتلي", "كيفما قلتي ليا"),
    ("near the station", "قرب المحطة", "جنب المحطة", "حد المحطة", "حدا لاگار"),
    ("after work today", "بعد العمل اليوم", "بعد الشغل النهارده", "بعد الشغل اليوم", "من بعد الخدمة"),
    ("at my brother's shop", "في متجر أخي", "في محل أخويا", "بمحل أخي", "فالحانوت ديال خويا"),
]
PERSIAN = "امروز هوا خیلی سرد است و ما در خانه می‌مانیم"
URDU = "میں کل صبح بازار سے سبزی خریدنے جاؤں گا"
FRENCH = "Nous allons acheter du pain frais chez le boulanger avant de rentrer à la maison"
ARABIZI = "ana mesh 3arfa aro7 el sou2 ezay"


def renderings(count, seed=0):
    """Distinct sentences of very different lengths, each as a dict by variety."""
    chance, found = random.Random(seed), {}
    while len(found) < count:
        parts = [
            chance.choice(OPENINGS),
            chance.choice(THINGS),
            *chance.sample(DETAILS, chance.choice([0, 1, 2, 4, 6])),
        ]
        sentence = {name: " ".join(part[index] for part in parts) for index, name in enumerate(VARIETIES)}
        found[sentence["English"]] = sentence
    return list(found.values())


def tagged(variety, tag=None, count=40, seed=0):
    return [{"text": each[variety], "dialect": tag or variety} for each in renderings(count, seed)]


def pairs(count, source="English", target="MSA"):
    return [{"text": each[source], "reference": each[target]} for each in renderings(count)]


def audit_rows(work, rows, only, **settings):
    """Audit one split, or a dict of them by file, whose columns are named for their roles. Ids count from 0."""
    files = rows if isinstance(rows, dict) else {"train.jsonl": rows}
    files = {name: [row | {"id": number} for number, row in enumerate(own)] for name, own in files.items()}
    roles = ("id", "text", "reference", "output", "dialect", "group")
    columns = {role: role for role in roles if role in next(iter(files.values()))[0]}
    return work.audit(files, only, **{"columns": columns} | settings)


def marked(found, check):
    """The characters that each of a check's findings marks."""
    return [text[int(start) : int(end)] for text, start, end in found.found(check, "text", "span_start", "span_end")]
