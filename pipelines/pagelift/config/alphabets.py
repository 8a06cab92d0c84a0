"""The letters that each language needs, to check against a recogniser's dictionary."""

from __future__ import annotations

from collections.abc import Collection

from pagelift.config.catalog import language_of

_RUSSIAN = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"
_ARABIC = "ابتثجحخدذرزسشصضطظعغفقلمنهو"
_DEVANAGARI = "अआइईउऊएऐओऔकखगघचछजझटठडढणतथदधनपफबभमयरलवशषसहािीुूेैोौं्"
# Small letters only; for the Latin script, those beyond a to z.
_LETTERS = {
    "af": "èéêëîïôû", "az": "çəğıöşü", "bs hr sr-latin": "čćđšž", "ca": "àçèéíïòóúü", "cs": "áčďéěíňóřšťúůýž",
    "cy": "âêîôûŵŷ", "da nb nn no": "æøå", "de": "äöüß", "es gl": "áéíñóúü", "et": "äõöüšž", "eu qu tl": "ñ",
    "fi": "äö", "fr": "àâæçèéêëîïôœùûüÿ", "ga": "áéíóú", "hu": "áéíóöőúüű", "is": "áæðéíóöúýþ",
    "it rm": "àèéìòù", "lb": "äéë", "lt": "ąčęėįšųūž", "lv": "āčēģīķļņšūž", "mi": "āēīōū", "mt": "ċġħż",
    "nl": "éëï", "oc": "àáçèéíïòóúü", "pl": "ąćęłńóśźż", "pt": "àáâãçéêíóôõú", "ro": "ăâîșț",
    "sk": "áäčďéíĺľňóôŕšťúýž", "sl": "čšž", "sq": "çë", "sv": "åäö", "tr": "çğıöşü",
    "vi": "àáảãạăằắẳẵặâầấẩẫậđèéẻẽẹêềếểễệìíỉĩịòóỏõọôồốổỗộơờớởỡợùúủũụưừứửữựỳýỷỹỵ",
    "ru eslav cyrillic": _RUSSIAN, "bg": "абвгдежзийклмнопрстуфхцчшщъьюя", "uk": "абвгґдеєжзиіїйклмнопрстуфхцчшщьюя",
    "be": "абвгдеёжзійклмнопрстуўфхцчшыьэюя", "sr": "абвгдђежзијклљмнњопрстћуфхцчџш",
    "mk": "абвгдѓежзѕијклљмнњопрстќуфхцчџш", "mn": _RUSSIAN + "өү", "kk": _RUSSIAN + "әғқңөұүһі",
    "ky": _RUSSIAN + "ңөү", "tg": _RUSSIAN + "ғӣқӯҳҷ", "tt": _RUSSIAN + "әөүҗңһ", "ba": _RUSSIAN + "ғҙҡңөҫүһә",
    "uz-cyrillic": _RUSSIAN + "ўқғҳ", "ku-latin": "çêîşû",
    "el": "αβγδεζηθικλμνξοπρσςτυφχψωάέήίόύώ",
    "ar arabic": _ARABIC + "كيءآأإةى", "fa": _ARABIC + "پچژکگی", "ur": _ARABIC + "پٹچڈڑژکگںھہیے",
    "ug": "ابپتجچخدرزژسشغفقكگڭلمنھوۇۆۈۋېىيە", "ps": _ARABIC + "پټځڅچډړږژښکګڼيېۍ",
    "sd": _ARABIC + "ٻڀٿٽٺپڄڃچڇڌڏڊڍڙڦڪگڳڱڻ", "ku": "ابپتجچحخدرڕزژسشعغفڤقکگلڵمنوۆهەیێ",
    "hi mr ne sa mai bho devanagari": _DEVANAGARI,
    "th": "กขคงจฉชซญดตถทธนบปผพฟภมยรลวศษสหอะัาำิีึืุูเแโใไ่้", "ta": "அஆஇஈஉஊஎஏஐஒஓகஙசஞடணதநபமயரலவழளறனாிீுூெேை்",
    "te": "అఆఇఈఉఊఎఏఒఓకగచజటడణతదనపబమయరలవశషసహాిీుూెేొో్",
    # A sample of the most common characters:
    "ko korean": "가고기는다도로리사서시에은을의이지하한", "zh ch": "的一是不了在人有我这个们中来为国说时",
    "chinese_cht": "的一是不了在人有我這個們中來為國說時",
    "ja japan": "あいうかがこしすたてとなにのはまるをんアイスクトラルン",
}  # fmt: skip


def letters_lacking(language: str | None, dictionary: Collection[str]) -> str:
    (code, other_script), known = language_of(language), set(dictionary)
    code = f"{code}-{other_script}" if other_script else code
    letters = next((letters for codes, letters in _LETTERS.items() if code in codes.split()), "")
    return "".join(letter for letter in letters if letter not in known)
