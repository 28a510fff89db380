import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from promptdt_ros.errors import DataError, ModelError, SettingsError
from promptdt_ros.planning import guides
from promptdt_ros.planning.llm import KEY_VARIABLE, llm_critic
from promptdt_ros.planning.world import Situation

KEY = "made-up-key-123"
SITUATION = Situation("Goal: put the cup on the bed.", ("go to the sofa", "take the cup"))
HANG = (0, "")


def says(content):
    return 200, json.dumps({"choices": [{"message": {"content": content}}]})


GOOD = says('{"1": 9, "2": 99}')


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        status, text = self.server.replies.pop(0)
        if not status:
            self.server.closing.wait()
            return
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("PROMPTDT_HOME", str(tmp_path))
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.closing = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()


def ask(server, *replies, model="judge", timeout=30):
    server.replies = list(replies)
    return llm_critic(model, guides.HOUSEHOLD, server.url, timeout)(SITUATION).tolist()


def test_the_request_follows_the_chat_api(server):
    assert ask(server, GOOD) == [0.1, 1]
    [(path, authorization, body)] = server.requests
    assert (path, authorization, body["model"]) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
        "judge",
    )
    assert body["messages"][-1]["content"].endswith("1. go to the sofa\n2. take the cup")


def test_another_services_key_is_not_sent(server, monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ask(server, GOOD)
    assert server.requests[0][1] is None


def test_ratings_may_come_inside_prose(server):
    chatty = 'Like {"1": 0}? Sure:\n```json\n{"2": "99", "1": 9.0}\n```'
    assert ask(server, says(chatty)) == [0.1, 1]


@pytest.mark.parametrize(
    "bad",
    [
        (429, ""),
        (503, ""),
        (200, "<html>"),
        (200, '{"choices": []}'),
        says(None),
        says("take the cup"),
        says('{"1": 5}'),
        says('{"1": 5, "2": 101}'),
        says('{"1": 5, "2": NaN}'),
    ],
)
def test_a_bad_reply_is_asked_for_again(server, bad):
    assert ask(server, bad, GOOD) == [0.1, 1]


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([(401, f"wrong key {KEY}")], "HTTP 401; check the key"),
        ([(307, "")], "HTTP 307"),
        ([(500, KEY)] * 3, "HTTP 500; try again"),
        ([says(KEY)] * 3, "did not rate every action"),
    ],
)
def test_a_failure_is_one_line_without_the_key_and_is_not_cached(server, replies, message):
    with pytest.raises(ModelError, match=message) as error:
        ask(server, *replies)
    assert KEY not in str(error.value)
    assert len(server.requests) == len(replies)
    assert ask(server, GOOD) == [0.1, 1]


def test_a_silent_server_times_out(server):
    with pytest.raises(ModelError, match="Timeout"):
        ask(server, HANG, HANG, HANG, timeout=0.1)


def test_values_are_cached_by_model_and_the_key_is_kept_nowhere(server, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    assert ask(server, GOOD) == ask(server) == [0.1, 1]
    assert ask(server, says('{"1": 99, "2": 9}'), model="other") == [1, 0.1]
    assert KEY not in caplog.text
    assert [KEY.encode() in file.read_bytes() for file in tmp_path.iterdir()] == [False]


def test_a_damaged_cache_is_named(server, tmp_path):
    (tmp_path / "critic_values.sqlite").write_text("not a database" * 20)
    with pytest.raises(DataError, match="may be deleted"):
        ask(server, GOOD)


def test_a_url_with_a_secret_in_it_is_refused_unquoted(server):
    for url in (server.url.replace("//", f"//me:{KEY}@"), f"{server.url}?key={KEY}"):
        with pytest.raises(SettingsError) as error:
            llm_critic("judge", guides.HOUSEHOLD, url)
        assert KEY not in str(error.value)
    assert not server.requests
