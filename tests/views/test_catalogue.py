import pandas as pd

import volleysim as vs
from volleysim.core.study import Study
from volleysim.views.charts import catalogue


def test_a_users_studies_are_worked_out_again_after_what_they_read_has_changed():
    finding = ["Before"]

    class House(vs.Trolley):
        def studies(self, **options):
            return {"own": Study(question="When?", title=finding[0], table=pd.DataFrame({"a": [1]}), chart="table")}

    assert catalogue.chart(House(), "own").title == "Before"
    finding[0] = "After"
    assert catalogue.chart(House(), "own").title == "After"
