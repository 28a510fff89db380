"""`promptdt plan`: learn which stored demos, in which order, reach a goal in words."""

from typing import Annotated

import typer

DEFAULT_LLM = "HuggingFaceTB/SmolLM2-360M-Instruct"
Endpoint = Annotated[
    str | None,
    typer.Option(
        help="An OpenAI-compatible URL that serves --llm, such as http://localhost:8000/v1. "
        "Its key is read from PROMPTDT_LLM_KEY. Without this, the model runs here."
    ),
]
LlmTimeout = Annotated[int, typer.Option(min=1, max=3600, help="Seconds to wait for the endpoint.")]
