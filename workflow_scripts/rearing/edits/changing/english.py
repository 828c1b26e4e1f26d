"""Refuse a template that would give another language's words English forms."""

from rearing.corpus.language import ENGLISH
from rearing.edits.actions.add import Add
from rearing.edits.actions.rewrite import Rewrite
from rearing.edits.changing.template import read_template
from rearing.edits.settings import Edit
from rearing.errors import RearingError
from rearing.sources.parser_model import pipeline_language


def refuse_english_forms(name: str, edit: Edit, pipeline: str) -> None:
    templates = [action.to for action in edit.actions if isinstance(action, Rewrite) and action.to]
    templates += [action.add for action in edit.actions if isinstance(action, Add) and action.is_template]
    for template in templates:
        asks_for_a_form = any(part.inflects or part.case for part in read_template(template))
        if asks_for_a_form and (language := pipeline_language(pipeline)) != ENGLISH:
            raise RearingError(
                f"edits.{name}: {template!r} asks for a word's form, and only English can be inflected. The parser "
                f"{pipeline} is for the language {language!r}. Write each form as a plain word, or make it in a "
                "function for `call`."
            )
