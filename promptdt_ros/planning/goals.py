"""The keys that a goal in words asks for. The simulation needs them to judge a plan."""

import re
import unicodedata

from promptdt_ros.errors import SettingsError

NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
DIGITS = {word: str(n) for n, name in enumerate(NUMBERS) for word in (name, str(n))} | {"oh": "0"}
PLAIN = {
    *("dial", "call", "press", "push", "type", "enter", "tap", "hit"),
    *("key", "keys", "button", "buttons", "digit", "digits", "number", "code", "pin", "keypad"),
    *("please", "the", "on", "and", "then", "first", "next", "finally", "followed", "by"),
}


def keys_of(goal: str) -> str:
    """ "Dial four, 1 7" is "417". Any word that might change that, such as "twice", is refused."""
    text = unicodedata.normalize("NFKC", goal).casefold()
    found = re.findall(r"\d|[^\W\d_]+|[#*+×<>=]|\.\.+", text)
    advice = 'name the keys as in "dial 4 1 7", or give them with --keys'
    for word in found:
        if word not in DIGITS and word not in PLAIN:
            raise SettingsError(f"cannot tell which keys {word!r:.40} means; {advice}")
    if keys := "".join(DIGITS.get(word, "") for word in found):
        return keys
    raise SettingsError(f"the goal names no key; {advice}")
