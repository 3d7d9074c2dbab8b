"""The page of feedback for one program: a single file, to be sent to its student."""

import html
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from gym_frozenq.cli import saved_files
from gym_frozenq.cli.grade.grader import Grade, Grader
from gym_frozenq.formats.outputs import writing
from gym_frozenq.locales import _, current_language
from gym_frozenq.media.picture_files import write_still
from gym_frozenq.rendering.notebook import file_html, text_html

_MOST_ERRORS = 10
_PAGE = """<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{name}</title>
<style>
body {{ font-family: sans-serif; max-width: 50em; margin: 2em auto; padding: 0 1em }}
img {{ max-width: 100% }}
</style>
<h1>{name}</h1>
{body}
</html>
"""


def write_feedback(folder: Path, grade: Grade, grader: Grader) -> None:
    """Writes a program's page into a folder, under the program's own path."""
    assert grade.run is not None
    notes = [note for key, note in grade.notes.items() if key != "crash"]
    title = _("Your grade")
    parts = [f"<h2>{title}</h2>", *map(_paragraph, [*_result(grade, grader), *notes])]
    parts.append(_picture(grade, grader))
    sections = {
        _("Errors"): "\n".join(grade.run.errors[:_MOST_ERRORS]),
        _("Your program on its own env"): grade.run.report,
    }
    parts += [f"<h2>{title}</h2>{text_html(text)}" for title, text in sections.items() if text]
    page = _PAGE.format(
        language=current_language(), name=html.escape(grade.name), body="\n".join(parts)
    )
    name = PurePath(grade.name)
    inside = [part for part in name.parts if part not in (name.anchor, "..")]
    with writing(folder.joinpath(*inside[:-1], f"{name.name}.html")) as file:
        file.write(page.encode(errors="backslashreplace"))


def _paragraph(text: str) -> str:
    return f"<p>{html.escape(text)}</p>"


def _result(grade: Grade, grader: Grader) -> list[str]:
    judged = grade.evaluation
    if judged is None:
        return [_("It could not be graded: {reason}", reason=grade.error)]
    lines = [saved_files.describe(grader.env_info)]
    if judged.success is None:
        lines.append(_("Its mean return is {mean:.4g}.", mean=judged.mean_return))
    else:
        lines.append(_("Its policy has a success of {success:.1%}.", success=judged.success))
    if grade.share is not None:
        lines.append(_("Its share of the optimum is {share:.1%}.", share=grade.share))
    return lines


def _picture(grade: Grade, grader: Grader) -> str:
    if grade.estimate is None:
        return ""
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "final.png")
        try:
            write_still(path, grader.env_info.env, grade.estimate)
        except ValueError as error:  # not every env can be drawn
            return _paragraph(str(error))
        return file_html(path, _("What was learnt"))
