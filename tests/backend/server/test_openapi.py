"""The server is held to its OpenAPI document, with requests that schemathesis makes from it."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from backend import demo
from backend.server.openapi import document
from tests.backend.api import open_api

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
OPERATIONS = [(path, method) for path, methods in document()["paths"].items() for method in methods]
# Random names would stop at "no such memory", so half of the requests get real ones. This pair has no model.
REAL = {"from": "en", "to": "tlh", "id": 1, "position": 0, "memory": "demo", "glossary": "demo"}
REAL |= {"memories": ["demo"], "glossaries": ["demo"], "filename": "a.txt", "version": 0}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with open_api(tmp_path_factory.mktemp("home")) as api:
        pair = {"from": "en", "to": "tlh"}
        api(
            "POST",
            "/imports",
            data=b"Open it.\tyIpoSmoH.\n",
            filename="a.tsv",
            memory=demo.MEMORY,
            **pair,
        )
        api("POST", "/terms", {**pair, "glossary": "demo", "source": "it", "target": "'oH"})
        api("POST", "/documents/pasted", {**pair, "name": "a", "text": "Open it.", "memories": ["demo"]})
        yield schemathesis.openapi.from_wsgi("/api/v1/openapi.json", api.client.application)


def test_the_document_is_valid(served):
    served.validate()
    assert all(document()["paths"][path][method]["summary"] for path, method in OPERATIONS)


@pytest.mark.parametrize(
    ("path", "method"), sorted(OPERATIONS, key=lambda operation: operation[1] == "delete")
)
def test_a_route_answers_as_documented(served, path, method, request):
    examples = request.config.getoption("--api-examples")

    @given(case=served[path][method].as_strategy(), real=st.booleans())
    @settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    def check(case, real):
        for fields in (case.path_parameters, case.query, case.body) if real else ():
            if isinstance(fields, dict):
                fields.update(
                    {
                        name: [value] if isinstance(fields[name], list) and isinstance(value, str) else value
                        for name, value in REAL.items()
                        if name in fields
                    }
                )
        case.call_and_validate(checks=CHECKS)

    check()
