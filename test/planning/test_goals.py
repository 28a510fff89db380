import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptdt_ros.errors import SettingsError
from promptdt_ros.planning.goals import NUMBERS, keys_of


@given(
    st.text("0123456789", min_size=1), st.sampled_from([" ", ", ", "-", " then "]), st.booleans()
)
def test_digits_and_their_names_are_read_in_order(code, between, spelled):
    said = between.join(NUMBERS[int(digit)] if spelled else digit for digit in code)
    assert keys_of(f"Please DIAL {said}.") == code


@pytest.mark.parametrize(("goal", "keys"), [("dial 007", "007"), ("call (４１) oh", "410")])
def test_codes_stay_text(goal, keys):
    assert keys_of(goal) == keys


@pytest.mark.parametrize(
    "goal",
    ["", "dial", "press 4 twice", "don't press 4", "press 1 to 3", "dial twenty one", "dial 4#"],
)
def test_a_goal_that_could_be_misread_is_refused(goal):
    with pytest.raises(SettingsError, match="--keys"):
        keys_of(goal)
