import csv
import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from spare3d import Spare3dError
from spare3d.answers.cloud import as_cloud
from spare3d.answers.image import as_image
from spare3d.evaluation.score import predictions
from spare3d.evaluation.score.answer_files import answer_rows
from spare3d.evaluation.score.columns import Wanted
from spare3d.evaluation.score.grading import grade
from spare3d.evaluation.score.metrics import metrics_of
from spare3d.evaluation.score.predictions import read_predictions
from spare3d.tasks import TASKS
from spare3d.tasks.question import Question

TRUTH = {"00000007": 1, "10000000": 2, "10000001": 3, "10000002": 0}
CLEAN = "id,answer\n00000007,1\n10000000,2\n10000001,0\n"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return zipfile.Path(buffer)


def grade_as(task, truth, source, column=None):
    statement = TASKS[task].statement
    questions = [
        Question(statement, {}, {statement.answer.column: true, "witnesses": []}, id)
        for id, true in truth.items()
    ]
    return metrics_of(grade(statement, questions, read_predictions(source, [statement], column)))


def graded(content, column=None):
    return grade_as("three-view-to-isometric", TRUTH, zipped({"p": content}) / "p", column)


def grade_drawings(truth, source):
    return grade_as("isometric-generation", truth, source)


def grade_clouds(truth, source):
    return grade_as("point-cloud-generation", truth, source)


def saved(write, *arguments, **named):
    write(buffer := io.BytesIO(), *arguments, **named)
    return buffer.getvalue()


def test_two_right_one_wrong_and_one_missing():
    result = graded(CLEAN)
    assert (result["accuracy"], result["missing"], result["unclear"]) == (0.5, 1, 0)
    # Wilson: 0.5 ± 1.96 √(1/16 + 1.96²/64) / (1 + 1.96²/4)
    assert result["interval"] == pytest.approx([0.15, 0.85], abs=1e-4)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffID;Answer\r\n7;b\r\n10000000;c\r\n10000001;a\r\n",
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        "sep=;\nMy results\n\n;;\nAnswer ; Id;\n1,0;7,0;\n;;\n2;1E+07\n0;10.000.001;\n",
        'id, answer\n"=""00000007""", "So, Answer: B"\n"10,000,000","One\nC"\n\'10000001,A',
        "id,pred\n7,B\n10000000,C\n10000001,A\n",
        "id,answer,model,p,notes\n7,B,big,.9,seen\n1e7,C,big,1,\n10000001,A,big,.2,a guess\n",
        '{"7": [{"role": "assistant", "content": "B"}], "10000000": ["C"], "10000001": "A"}',
        "id,answer,prediction\n7,B,B\n10000000,C,C\n10000001,D,A\n",
        '{"00000007": "1", "10000000": 2, "10000001": 0}',
        '\ufeff[{"ID": 7, "Answer": "B"}, {"id": 1e7, "answer": 2}, {"id": 10000001, "answer": 0}]',
        '{"id": 7, "answer": 1}\n\n{"id": 10000000, "answer": 2}\r\n{"id": 10000001, "answer": 0}',
        '{"a-task": {"7": 1, "10000000": 2}, "more": [{"id": "10000001", "answer": "a"}]}',
    ],
)
def test_a_file_scores_the_same_however_it_was_saved(content):
    assert graded(content) == graded(CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "5,1\n", "line 5: unknown id '00000005'"),
        (CLEAN + ",1\n", "line 5: unknown id ''"),
        (CLEAN + "7,1\n", "line 5: id 00000007 is repeated, after p, line 2"),
        ('{"7": 1, "7": 2}', "entry 2: id 00000007 is repeated"),
        (CLEAN + "10000002,nan\n", "line 5: .* is NaN"),
        ('{"id": 7, "answer": "A"}\n{"id": 10000000, "answer": NaN}', "line 2: .* is NaN"),
        (CLEAN + "10000002,4\n", "line 5: .* is 4; choices are 0 to 3"),
        ('[{"id": 7, "answer": [0.1, 0.9]}]', "entry 1: .* not one number or text"),
        ('[{"id": 7, "time": 1.5}]', "no column holds the predictions"),
        ('{"id": 7, "prediction": 1}\n{"id": 1e7, "answer": 2}', "line 2: it has no prediction"),
        (CLEAN + "10000002,Well, A\n", "line 5: more cells"),
        ('id,answer\n7,"A\n10000000,B\n', "line 2: a quote"),
        ("id,answer,answer\n7,1,2", "'answer' is there twice"),
        ("id,answer,rotation\n7,1,4", "line 2: the rotation"),
        ("7,1\n", "no header"),
        ("", "no header"),
        ('{"7": 1', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named_with_its_row(content, message):
    with pytest.raises(Spare3dError, match=message):
        graded(content)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("pred", "A,C,A"),
        ("Model Output", "no idea,hmm,sorry"),
        ("gpt", "Answer: A,I cannot tell,hmm"),
        ("y_hat", "0,2,0"),
    ],
)
def test_the_truth_is_never_graded_in_place_of_a_column_of_predictions(name, cells):
    rows = [
        dict(zip(("id", "answer", name), each, strict=True))
        for each in zip(TRUTH, "BCD", cells.split(","), strict=False)
    ]
    table = "\n".join(",".join(each) for each in [rows[0], *(row.values() for row in rows)])
    for content in (table, json.dumps(rows)):
        with pytest.raises(Spare3dError, match=f"'answer' and '{name[:3].lower()}.* --column"):
            graded(content)
        assert graded(content, name)["accuracy"] <= 0.25
        assert graded(content, "Answer")["accuracy"] == 0.75


def test_a_column_that_may_be_the_truth_is_not_taken_unasked():
    with pytest.raises(Spare3dError, match="'label' could hold"):
        graded("id,label\n7,B\n")
    with pytest.raises(Spare3dError, match="unknown column 'lable'; did you mean 'label'"):
        graded("id,label\n7,B\n", "lable")


def test_unclear_text_is_wrong_and_reported():
    result = graded("id,answer\n7,B\n10000000,C or D\n10000001,\n10000002,5")
    assert (result["accuracy"], result["missing"], result["unclear"]) == (0.25, 0, 3)
    assert result["unclear_ids"] == ["10000000", "10000001", "10000002"]


def test_rotations_are_undone_and_a_fixed_letter_is_never_right_under_all():
    rows = [f"7,{(1 - turn) % 4},{turn}\n10000000-r{turn},A,\n" for turn in range(4)]
    result = graded("id,answer,rotation\n" + "".join(rows))
    assert (result["accuracy"], result["circular_accuracy"]) == (5 / 16, 1 / 4)
    assert result["missing"] == 8


@given(st.lists(st.text("ab,;\t\"'\n{é").map(str.strip)), st.sampled_from(",;\t"))
def test_any_text_survives_csv_and_json(answers, separator):
    csv.writer(table := io.StringIO(), delimiter=separator).writerows(
        [("id", "answer"), *enumerate(answers)]
    )
    for text in (table.getvalue(), json.dumps(dict(enumerate(answers)))):
        assert [row.answer for row in answer_rows(text.encode(), "p", Wanted())] == answers


@given(st.sampled_from([b"", b"id,answer\n", b'{"7":', b"\x93NUMPY\x01\x00"]), st.binary())
def test_any_bytes_are_read_or_refused_in_one_line(start, rest):
    for read in (graded, lambda b: as_cloud(b, "p"), lambda b: as_image(b, 8, "p")):
        try:
            read(start + rest)
        except Spare3dError as error:
            assert "\n" not in str(error)


def test_every_kind_of_png_gives_the_same_pixels():
    grey = np.full((8, 8), 255, np.uint8)
    grey[2], grey[3] = 0, 102
    ink = np.dstack([np.zeros((8, 8, 3), np.uint8), 255 - grey])
    plain = Image.fromarray(grey)
    for image in (
        plain,
        plain.convert("P"),
        Image.fromarray(ink),
        Image.fromarray(grey * np.uint16(257)),
    ):
        assert (as_image(saved(image.save, "PNG"), 8, "p") == grey[..., None]).all()


def test_images_and_clouds_are_scored_from_a_zip_in_memory():
    image, cloud = np.zeros((8, 8, 3), np.uint8), np.eye(3)
    pictures = zipped(
        {"7.PNG": saved(Image.fromarray(image).save, "PNG"), "._7.png": "", "a.txt": ""}
    )
    result = grade_drawings({"00000007": image, "00000008": image}, pictures)
    names = "questions", "missing", "visible_f1", "hidden_f1", "pixel_l2"
    assert [result[name] for name in names] == [2, 1, 0.5, 0.5, 0.5]
    for files in ({"7.npy": saved(np.save, cloud)}, {"all.npz": saved(np.savez, **{"7": cloud})}):
        result = grade_clouds({"00000007": cloud}, zipped(files))
        assert result.items() >= {"questions": 1, "missing": 0, "chamfer": 0, "f_score": 1}.items()


@pytest.mark.parametrize(
    ("cloud", "message"),
    [
        (np.zeros((3, 5)), "shape is 3 × 5"),
        (np.zeros((0, 3)), "shape is 0 × 3"),
        (np.array([[0, 0, 0], [0, np.nan, 0]]), "point 1 is NaN"),
        (np.full((1, 3), 1e300), "point 0"),
        (np.array([[None] * 3]), "not a readable array"),
        (np.array([["a"] * 3]), "not real numbers"),
    ],
)
def test_a_bad_cloud_is_named(cloud, message):
    with pytest.raises(Spare3dError, match=f"7.npy.*{message}"):
        grade_clouds({"00000007": np.eye(3)}, zipped({"7.npy": saved(np.save, cloud)}))


def test_a_bad_image_is_named(monkeypatch):
    truth = {"00000007": np.zeros((8, 8, 3), np.uint8)}
    wide = zipped({"7.png": saved(Image.new("RGB", (9, 8)).save, "PNG")})
    with pytest.raises(Spare3dError, match=r"7\.png: the image is 9 × 8 px, not 8 × 8"):
        grade_drawings(truth, wide)
    with pytest.raises(Spare3dError, match=r"7\.npy: .* answered by an <id>\.png"):
        grade_drawings(truth, zipped({"7.npy": ""}))
    monkeypatch.setattr(predictions, "MOST_ITEM_BYTES", 10)
    with pytest.raises(Spare3dError, match="over the limit"):
        grade_drawings(truth, wide)
