"""Invented identifiers in many forms, and medical phrases that resemble them."""

import calendar
import functools
import importlib
import pkgutil
import re
import string
import unicodedata
from collections import defaultdict
from pathlib import Path
from random import Random

import faker.providers.person
import wordfreq

from clinterm.privacy.words import POSTAL_AREAS, cues
from clinterm.text.phrases import grouped

LISTS = Path(__file__).parent / "identifier_lists"
_ID_SHAPES = (
    "######|#######|########|#########|#####|### ### ####|##########|###-##-####|##-##-##|?######"
    "|?#######|??######|??-######|???-######|???####|#### ##### #|#######?|?##-#####|##?-######"
    "|###-###-###|????####|#####-??|#??#-??#-??##|???#########|####-####-####|??/##/#####|00######"
    "|?? ## ## ## ?|### ####|####-####|#####??|??##-####-?|###-###"
    "|##/#####|??#####|?#####|#??#??|??## ???|??? ###|#??#?#??#|?,##.#######.?|##-??-######"
    "|??##:####|##?/####|?/####/##|####/##|##/####|?## ### ###|???/##/######|#####/?|??##.####"
).split("|")
_PHONE_SHAPES = (
    "###-###-####|(###) ###-####|(###)###-####|###.###.####|### ### ####|###-####|1-8##-###-####"
    "|+1 ### ### ####|01### ######|01## ### ####|020 #### ####|07### ######|07#########|#### ####"
    "|(01###) ######|+44 7### ######|+44 (0)1## ### ####|(0#) #### ####|0# #### ####|04## ### ###"
    "|+61 # #### ####|02# ### ####|0# ### ####|1300 ### ###|##########|### ####|######"
).split("|")
_POSTCODE_SHAPES = "??# #??|?## #??|??## #??|??##??|?#? #?#|#####|#####|#####-####|?## ?#?#".split(
    "|"
)
_DATE_SHAPES = (
    "d/m/Y|dd/mm/Y|dd/mm/y|d/m/y|m/d/Y|mm/dd/Y|m/d/y|mm/dd/y|d.m.y|dd.mm.Y|mm-dd-Y|dd-mm-y|Y-mm-dd"
    "|d B Y|d B Y|o B Y|o of B Y|o of B|d b Y|d b y|dd-b-Y|dd-b-y|ddbY|d B|o B|d b|o b"
    "|B d, Y|B d, Y"
    "|B o, Y|b d, Y|b. d, Y|b o Y|B d|B o|b d|b o 'y|B the o|Ymmdd|Y/mm/dd|dd mm Y|d / m / Y|d-d B"
).split("|")
_MONTH_SHAPES = "B Y|B Y|b Y|B|B of Y|b y|b 'y|mm/Y|m/Y|b-y|B, Y|b. Y|b/y".split("|")
_ORDINALS = "first second third fifth ninth tenth twelfth fifteenth twentieth twenty-first".split()
_UNITS = ["", *"-one -two -three -four -five -six -seven -eight -nine".split()]


@functools.cache
def lists(name: str) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for phrase, group in grouped(str(LISTS / f"{name}.txt")):
        groups[group].append(phrase)
    return dict(groups)


@functools.cache
def faker_names(part: str) -> dict[str, list[str]]:
    """Each of Faker's locales' names in the Latin alphabet. `part` is "first" or "last"."""
    found = {}
    for locale in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = importlib.import_module(f"faker.providers.person.{locale.name}").Provider
        held = (
            getattr(provider, name) for name in dir(provider) if re.match(f"(.*_)?{part}_", name)
        )
        pools = (each for each in held if isinstance(each, tuple | list | dict))
        names = {name for pool in pools for name in pool if isinstance(name, str)}
        latin = sorted(x for x in names if len(x) > 1 and x[0].isupper() and max(x) < "\u0250")
        if len(latin) > 40:
            found[locale.name] = latin
    return found


@functools.cache
def _plain_words() -> list[str]:
    common = wordfreq.top_n_list("en", 20_000)[1000:]
    return [word for word in common if word.isalpha() and 3 < len(word) < 8 and word not in cues()]


def unaccented(text: str) -> str:
    return "".join(x for x in unicodedata.normalize("NFD", text) if not unicodedata.combining(x))


class Inventor:
    """Each public method makes one value, and is a slot of the frames."""

    def __init__(self, random: Random) -> None:
        self.random, self.pick = random, random.choice

    def _among(self, choices: str) -> str:
        return self.pick(choices.split("|"))

    def _shaped(self, shape: str) -> str:
        alphabets = {"#": string.digits, "?": string.ascii_uppercase}
        return "".join(self.pick(alphabets.get(char, char)) for char in shape)

    def _person(self, part: str, own: str) -> str:
        locales, roll = faker_names(part), self.random.random()
        if roll < 0.3:
            return self.pick(lists("names")[own])
        if roll < 0.36 and part == "first":  # nicknames, and names that no list has
            return self._coined() if roll < 0.345 else self.pick(_plain_words()).title()
        if roll < 0.33 and part == "last":  # any word can be a surname
            return self.pick(_plain_words()).title()
        if roll > 0.99:
            return self.pick(lists("names")["script"])
        familiar = self._among("en_US|en_US|en_GB|en_GB|en_IE|en_NZ|en_IN")
        name = self.pick(locales[familiar if roll < 0.65 else self.pick(list(locales))])
        return unaccented(name) if self.random.random() < 0.7 else name

    def _coined(self) -> str:
        names = faker_names("first")
        one, other = (self.pick(names[self.pick(list(names))]).split()[0] for _ in range(2))
        return unaccented(one[:3] + other[-self.pick((2, 3, 4)) :].lower())

    def _place(self, group: str) -> str:
        return self.pick(lists("places")[group])

    def given(self) -> str:
        name = self._person("first", "given")
        return f"{name}-{self._person('first', 'given')}" if self.random.random() < 0.03 else name

    def surname(self) -> str:
        name = self._person("last", "surname")
        return f"{name}-{self._person('last', 'surname')}" if self.random.random() < 0.06 else name

    def homonym(self) -> str:
        return self._among(
            "Will|Will|May|May|Mark|Hope|Bill|Pat|Sue|Art|Rob|Joy|Max|June|April|Guy|An|John|Frank"
            "|Grace|Rose|Ray|Dawn|Faith|Jack|Drew|Chase|Grant|Don|Al|Ed|Jo|Di|Long"
        )

    def little(self) -> str:
        """A name that is also one of the commonest words."""
        return self._among(
            "An|An|He|He|Do|Do|Will|So|To|No|Oh|Or|On|In|My|Can|Man|Long|Day|You|Her"
        )

    def letter(self) -> str:
        return self.pick("AABCCDDEFGHIJJJKKLLMMMNOPPRRSSSTTVWYZ")

    def initials(self) -> str:
        letters = "".join(self.letter() for _ in range(self.pick((2, 2, 3))))
        return self.pick((letters, letters, letters.lower()))

    def dotted(self) -> str:
        return ".".join(self.initials().upper())

    def full(self) -> str:
        shape = self._among(
            "g s|g s|g s|g s|g s|g s|g g s|g i. s|g i s|i. s|i s|i.i. s|ii s|g i.|g S"
        )
        return self._name(shape)

    def listed(self) -> str:
        return self._name(self._among("s, g|S, g|S, g|s, g i|S, G|S,G I|s, i.|S g|s g|s, g g|s i"))

    def _name(self, shape: str) -> str:
        makers = {"g": self.given, "s": self.surname, "i": self.letter}

        def part(found: re.Match[str]) -> str:
            made = makers[found[0].lower()]()
            return made.upper() if found[0].isupper() else made

        return re.sub("[gsiGSI]", part, shape)

    def family(self) -> str:
        return self.surname().removesuffix("s") + "s"

    def login(self) -> str:
        return self._name(self._among("is|is|si|g.s")).lower() + self._shaped(self._among("#|##"))

    def highway(self) -> str:
        return self._shaped(self._among("I-##|I-##|US-##|Route ##|Highway ##|the M#|the A##|SR ##"))

    def locality(self) -> str:
        roll = self.random.random()
        if roll < 0.45:
            return self._place("town")
        if roll < 0.75:
            return self._place("stem") + self._place("ending")
        return self._person("last", "surname") if roll < 0.88 else self._place("word")

    def town(self) -> str:
        roll = self.random.random()
        if roll < 0.6:
            return self._place("town")
        if roll < 0.7:
            opening = self._among("North|East|West|Port|Fort|Mount|New|Upper|Lake")
            return f"{opening} {self.locality()}"
        if roll < 0.82:
            return f"{self.locality()} {self._place('feature')}"
        if roll < 0.92:
            return self._place("stem") + self._place("ending")
        return self.pick(faker_names("last")[self.pick(list(faker_names("last")))])

    def street(self) -> str:
        return f"{self.locality()} {self._place('street')}"

    def house(self) -> str:
        """A care home, ward or pub, whose name need not say what it is."""
        word, ending = self._place("word"), self._among("House|Lodge|Court|View|Grange|Ward|Arms")
        return self.pick(
            (f"The {word}s", f"{self.locality()} {ending}", f"{self._place('quality')} {word}")
        )

    def landmark(self) -> str:
        word = self.pick((self.locality(), self.pick(_plain_words()).title()))
        kinds = "River|Lake|Creek|Reservoir|Trail|Pass|Canyon|Beach|Forest|Park|Dam|Falls|Station"
        return f"{word} {self._among(kinds)}"

    def state(self) -> str:
        return self._place("state")

    def hospital(self) -> str:
        roll, institution = self.random.random(), self._place("institution")
        if roll < 0.2:
            return self._place("hospital").removeprefix("the ")
        if roll < 0.32:
            saint = f"{self._among('St|St.|Saint')} {self.pick(faker_names('first')['en_GB'])}'s"
            return self.pick((saint, f"{saint} {institution}"))
        if roll < 0.34:
            return self._shaped(self._among("Ward #?|Ward ##|Ward ?#|???|???|????"))
        if roll < 0.42:
            opening = "University of|Royal|Children's Hospital of|University Hospital of|Sisters of"
            return f"{self._among(opening)} {self._place('town')}"
        middle = self.pick(("", "", "", f" {self._place('feature')}", f" {self._place('street')}"))
        return f"{self.locality()}{middle} {institution}"

    def acronym(self) -> str:
        """Of a hospital."""
        return self._shaped(self._among("??H|??H|R?H|?GH|??MC|?RI|???H"))

    def organisation(self) -> str:
        opening = self.pick(
            (self._place("word"), self.locality(), self._place("quality"), self.surname())
        )
        ending = self._place("trade")
        if self.random.random() < 0.15:  # any word can be in a firm's name
            word = self.pick(_plain_words()).title()
            return self.pick((f"{word} {ending}", f"{opening} {word} {ending}", self._coined()))
        return self.pick(
            [f"{opening} {ending}"] * 5
            + [f"{self._place('quality')} {opening} {ending}", f"{self.surname()} & {opening}"]
            + [
                f"{ending} of {self._among('the |||')}{self.locality()}",
                opening + ending.split()[0],
            ]
            + [f"{self.initials().upper()} {ending}"]
        )

    def body(self) -> str:
        """A charity, insurer or service."""
        subject, quality = self._place("subject"), self._place("quality")
        kind = self._among("Centre|Center|Institute|Foundation|Action|Trust|Council|Society")
        joined = self._place("stem") + self._among("Care|Assist|Link|Health|Med|Mart|Cover|Works")
        made = (
            f"{kind} for {subject}",
            f"{subject} {self._among('Health|Services|Support|Matters')} {self.town()}",
            f"{quality} {subject}",
            f"{joined}{self._among('|| TPA| Ltd| Plus')}",
        )
        return self.pick((*made, *[self._place("body").removeprefix("the ")] * 2))

    def premises(self) -> str:
        """A numbered part of a larger place."""
        part, number = self._among("Platform|Gate|Pier|Block|Dock|Building|Stand"), self.young()
        branch = f"{self.organisation()} {self._among('store |branch |depot |plant |#')}{number}"
        return self.pick((f"{part} {number}, {self.landmark()}", branch))

    def plot(self) -> str:
        """The first part of an Indian address."""
        number = self._shaped(self._among("H.No #-#-###|H. No. ##|Plot ##|D.No ##/#|Door No ##"))
        return f"{number}, {self.surname()} {self._among('Nagar|Colony|Layout|Marg|Enclave')}"

    def brand(self) -> str:
        """Half of one product's name and half of another's: harmless, and in no lexicon."""
        brands = [x for x in lists("harmless")["treatment"] if x.isalpha() and len(x) > 4]
        one, other = self.pick(brands), self.pick(brands)
        return one[: len(one) // 2 + self.pick((0, 1))] + other[len(other) // 2 :].lower()

    def namesake(self) -> str:
        name = self.pick(faker_names("last")[self._among("en_GB|en_IE|de_DE|fr_FR|it_IT|nl_NL")])
        return self.pick((name, name, self.brand(), f"{name}-{self.brand()}"))

    def postcode(self) -> str:
        british = f"{self.district()} {self._shaped('#??')}"
        return self.pick(
            (british, self.eircode(), *[self._shaped(self.pick(_POSTCODE_SHAPES))] * 3)
        )

    def district(self) -> str:
        area = self.pick([*sorted(POSTAL_AREAS), *"BEGLMNSW" * 2]).upper()
        return f"{area}{self.random.randint(1, 22)}"

    def eircode(self) -> str:
        return self._among("A|D|D|D|E|F|H|K|N|P|R|T|V|W|X|Y") + self._shaped(
            self._among("## ?#?#|## ??##|## ?###|##?#?#|## ??#?")
        )

    def address(self) -> str:
        number = self._shaped(
            self._among(
                "#|##|##|###|####|##?|#/##|Flat #, ##|Level #, ##|Suite #, ###"
                "|Unit #/##|#### N.|### West|### E ###|House No. ##,|Lot ##"
            )
        )
        street = f"{number.lstrip('0') or 1} {self.street()}"
        street = self.pick(
            [street] * 8
            + [f"{street}, {self._shaped(self._among('Apt #?|Suite ###|Unit ##|Apt. ###'))}"]
            + [
                f"{self.locality()} {self._among('Cottage|Farm|House')}",
                self._shaped("PO Box ###"),
            ]
        )
        part, town = self._among(", |, |, |\n| "), self.town()
        region = self._among("NSW|VIC|QLD|WA|SA|TAS")
        return street + self.pick(
            (
                "",
                f"{part}{town}",
                f"{part}{town}, {self.state()} {self._shaped('#####')}",
                f"{part}{town}{self.pick((part, ' '))}"
                + self._shaped(self.pick(_POSTCODE_SHAPES[:3])),
                f"{part}{self.town()}{part}{town}{part}{self.postcode()}",
                f"{part}{town}{self.pick((part, ' '))}{self.district()}",
                f"{part}{town}{part}Co. {self.town()}{part}{self.eircode()}",
                f"{part}{town} {region} {self._shaped('####')}",
            )
        )

    def _date(self, shape: str, first_year: int = 1995, last_year: int = 2032) -> str:
        year, month = self.random.randint(first_year, last_year), self.random.randint(1, 12)

        def field(found: re.Match[str]) -> str:
            day = self.random.randint(1, 30)
            ending = {1: "st", 2: "nd", 3: "rd"}.get(day % 20, "th")
            short = "Sept" if month == 9 and day % 2 else calendar.month_abbr[month]
            fields = {"d": day, "dd": f"{day:02}", "m": month, "mm": f"{month:02}", "Y": year}
            fields |= {"y": f"{year % 100:02}", "B": calendar.month_name[month], "b": short}
            return str((fields | {"o": f"{day}{ending}"}).get(found[0], found[0]))

        return re.sub("of|the|dd|mm|[dmYyBbo]", field, shape)

    def date(self) -> str:
        return self._date(self.pick(_DATE_SHAPES))

    def birth(self) -> str:
        shapes = [each for each in _DATE_SHAPES if "y" in each.lower()]
        return self._date(self.pick(shapes), 1915, 2025)

    def short(self) -> str:
        return self._date(self._among("m/d|m/d|m/d|mm/dd|d/m|dd/mm|m/y"))

    def brief(self) -> str:
        return self._date(self._among("m-d|dd.mm|mm-dd|o|o|m/'y"))

    def dayfirst(self) -> str:
        return self._date(self._among("d.m|d.m|dd.mm|d/m"))

    def month(self) -> str:
        return self._date(self.pick(_MONTH_SHAPES))

    def lone(self) -> str:
        return self._date(self._among("B|B|B|b"))

    def holiday(self) -> str:
        return self._place("holiday")

    def ordinal(self) -> str:
        return "the " + (self._date("o") if self.random.random() < 0.8 else self.pick(_ORDINALS))

    def age(self) -> str:
        if self.random.random() < 0.1:
            return "ninety" + self.pick(_UNITS)
        return str(90 + int(self.random.random() ** 2 * 16))

    def decade(self) -> str:
        return self._among("nineties|90s")

    def birthday(self) -> str:
        return self._among("90th|91st|92nd|95th|99th|100th|101st")

    def phone(self) -> str:
        return self._shaped(self.pick(_PHONE_SHAPES))

    def extension(self) -> str:
        return self._shaped(self._among("###|####|####|#####|#-####"))

    def id(self) -> str:
        return self._shaped(self.pick(_ID_SHAPES))

    def url(self) -> str:
        host = re.sub(r"\W", "", self.locality().lower()) + self._among("health|clinic|")
        return (
            self._among("www.|https://|portal.|") + host + self._among(".org|.com|.nhs.uk|.org.au")
        )

    def email(self) -> str:
        user = re.sub(r"[^\w.]", "", self._name(self._among("g.s|is|g_s|s")).lower())
        return f"{user}@{self.url().split('/')[-1].removeprefix('www.')}"

    def title(self) -> str:
        return self._among("Mr|Mr.|Mrs|Mrs.|Ms|Ms.|Miss|Dr|Dr|Dr.|Dr.|Prof|Professor|Doctor|Mx|Rev")

    def degree(self) -> str:
        return self._among("MD|M.D.|DO|RN|NP|PA-C|FRCS|MBBS FRACP|PhD|MD, FACC|PT|OD|ST4|FY1|LCSW")

    def relative(self) -> str:
        return self._among(
            "wife|husband|son|daughter|mother|father|mum|dad|partner|sister|brother|niece|friend|carer"
            "|neighbour|granddaughter|grandson|son-in-law|daughter-in-law|aunt|girlfriend|twin"
        )

    def idlabel(self) -> str:
        return self._among(
            "MRN|MRN:|MRN #|MR#|NHS No:|NHS number|Hospital No.|Hosp no|Unit No:|UR|URN:|NHI"
            "|CHI:|SSN|Medicare No.|medical record number|Patient ID:|ID|insurance ID"
            "|policy number|Acct #|Ref:"
            "|member ID is|Chart #|social security number|case #|health plan number|GMC|NPI|PID|HN"
        )

    def young(self) -> str:
        return str(self.random.randint(2, 89))

    def acuity(self) -> str:
        return self._among(
            "6/4|6/5|6/6|6/9|6/12|6/12|6/18|6/24|6/36|6/60|3/60|6/9-1|20/20|20/25|20/40"
        )

    def duration(self) -> str:
        return self._among("1/12|2/12|3/12|4/12|6/12|9/12|18/12|1/52|2/52|6/52|2/7|3/7|5/7|10/7")

    def score(self) -> str:
        return self._among(
            "5/5|4/5|3/5|2/6|3/6|2/4|7/10|8/10|3/10|10/10|24/30|15/15|8/9|2/12|1/2|3/4"
        )

    def vision(self) -> str:
        feet = self._among("15|20|20|25|30|40|50|60|70|80|100|200|400")
        letters = self._among("||||-1|-2|+1|+2|+3| -1| +2|-2+1")
        return self.pick(
            [f"20/{feet}{letters}"] * 4 + [self.acuity() + letters, self._among("CF|HM|LP|NLP|NI")]
        )

    def reading(self) -> str:
        return str(self.pick((self.random.randint(5, 45), self.random.randint(40, 700))))

    def pair(self) -> str:
        first = self.random.randint(8, 45)
        return f"{first}{self._among('/|/|/|-|,| / ')}{first + self.random.randint(-3, 8)}"

    def refraction(self) -> str:
        sphere, cylinder = (f"{self.random.randint(-24, 16) / 4:+.2f}" for _ in range(2))
        join, axis = self._among(" |/| / "), self.random.randint(1, 180)
        return f"{sphere}{join}{cylinder}{self._among(' x |x| ')}{axis:03}"

    def diagnosis(self) -> str:
        return self._shaped(self._among("?##.#|?##.##|?##.###|?##.####|?##|?##.###A|?##.#X#"))

    def procedure(self) -> str:
        return self._shaped(self._among("9####|9####|6####|7####|2####|4####|J####|G####|0###T"))

    def variant(self) -> str:
        shapes = (
            "c.####delT|c.###G>A|c.##_##delAG|c.####dupC|c.###+1G>T|p.Arg###His|p.?###?|NM_00####.#"
        )
        return self._shaped(self._among(shapes))

    def clock(self) -> str:
        hour, minute = self.random.randint(1, 12), self.random.randrange(0, 60, 5)
        return f"{hour}{self._among(':|:|.')}{minute:02}{self._among('AM|PM|am|pm| AM| PM| pm|')}"

    def letters(self) -> str:
        """An abbreviation that no list has."""
        return self._shaped(self._among("??|???|???|????"))

    def registry(self) -> str:
        return self._shaped(self._among("rs#######|rs######|rs####|NCT0#######|ISRCTN########"))

    def heading(self) -> str:
        heading = self.pick(lists("harmless")["heading"])
        return self.pick((heading, heading.upper()))

    def shorthand(self) -> str:
        word = self.pick(self.pick(lists("harmless")["vocabulary"]).split())
        return self.pick((word, word.upper())) if len(word) < 6 else word

    def finding(self) -> str:
        return self.pick(lists("harmless")["finding"])

    def instrument(self) -> str:
        return self.pick(lists("harmless")["instrument"])

    def department(self) -> str:
        return self.pick(lists("harmless")["department"])

    def job(self) -> str:
        return self.pick(lists("harmless")["job"])
