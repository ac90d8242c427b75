"""One module a kind of answer, and its name in `Kind`."""

from typing import Annotated

from pydantic import Field

from spare3d.answers.choice import Choice as Choice
from spare3d.answers.cloud import Cloud as Cloud
from spare3d.answers.image import Image as Image
from spare3d.answers.number import Number as Number
from spare3d.answers.solid import SolidAnswer as SolidAnswer
from spare3d.answers.worded import Worded as Worded

Kind = Annotated[Choice | Number | Image | Cloud | SolidAnswer, Field(discriminator="kind")]
