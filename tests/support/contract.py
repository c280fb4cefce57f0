"""Holds every in-process answer to the OpenAPI document, so that the two cannot drift apart."""

import json
import re
from functools import cache

import jsonschema_rs

from tavern.core.api.document import openapi_document


@cache
def document():
    return json.loads(openapi_document())


def check_against_document(response):
    for pattern, operation in _operations(response.request.method.lower()):
        if pattern.fullmatch(response.url.path):
            _check(response, operation)


@cache
def _operations(method):
    return [
        (re.compile(re.sub(r"{\w+}", "[^/]+", template)), operations[method])
        for template, operations in document()["paths"].items()
        if method in operations
    ]


def _check(response, operation):
    name = f"{operation['operationId']} {response.status_code}"
    described = operation["responses"].get(str(response.status_code))
    assert described, f"{name} is not in the OpenAPI document: {response.read()[:300]}"
    assert response.status_code != 204 or "content" not in described, f"{name} has no body"
    if response.read() and "application/json" in (content := described.get("content", {})):
        form = content.get(response.headers["Content-Type"], content["application/json"])
        _validator(json.dumps(form["schema"])).validate(response.json())
    if response.status_code >= 400:
        assert f"`{response.json()['error']}`" in described["description"], (name, response.text)


@cache
def _validator(schema_text):
    schema = json.loads(schema_text) | {"components": document()["components"]}
    return jsonschema_rs.Draft202012Validator(schema)
