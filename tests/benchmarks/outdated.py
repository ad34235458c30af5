"""How well the model tells a later text that changes a fact from one that only touches its matter.

python -m tests.benchmarks.outdated MODEL

The pairs are model-written and model-labelled.
"""

import sys

from app.agent.events import finish
from app.model_setup import language_models
from app.model_setup.loading import ModelLoader
from app.model_setup.small_models import search_models
from app.research.check.support import Checker
from app.research.interview import Interview
from app.research.outdating import is_outdated
from app.system.settings import load_settings

RISE = "From 1 March the monthly charge rises from £400 to £460. All other terms are unchanged."
WORKS = "The builders found damp, so the move is put back to 9 October. Ruth will tell the tenants."
RULES = "Meals are repaid up to £30 a day. Claims are due within 14 days. Taxis need no approval."
INSURER = "We agreed to move the policy to Halden Mutual. The old one lapses in May."
OUTAGE = "The supplier's service failed twice in June, and we have asked for a credit of £120."
REVIEW = "The supplier's contract was discussed. Tom will ask for two other quotes before it renews."
CHANGED = [
    ("The monthly charge is £400.", RISE),
    ("We pay Norcott £400 a month for cleaning.", RISE),
    ("The move takes place on 1 August.", WORKS),
    ("The office moves in August.", WORKS),
    ("Meals are repaid up to £25 a day.", RULES),
    ("Claims must be made within 30 days.", RULES),
    ("A taxi needs a manager's approval.", RULES),
    ("The van is insured by Oakes.", INSURER),
    ("The notice period is three months.", "Clause 7 is replaced: either party may give six months' notice."),
    ("Ruth chairs the committee.", "Ruth stood down, and Imran was elected to the chair."),
    ("Dogs are allowed in the garden.", "After complaints, dogs are banned from the garden."),
    ("The budget for the fair is £2,000.", "The fair's budget was raised to £2,600."),
    ("Faults are answered within eight hours.", "The response time in clause 4 is reduced to four hours."),
    ("The fair is on 3 May.", "The fair was cancelled."),
]
UNCHANGED = [
    ("Invoices are due within 21 days.", RISE),
    ("The contract runs for two years.", RISE),
    ("Late payments bear interest at 3% a year.", RISE),
    ("The move was put back to 9 October.", WORKS),
    ("The lease of the new office was signed on 2 April.", WORKS),
    ("The move will cost £8,000.", WORKS),
    ("Mileage is repaid at 45p a mile.", RULES),
    ("Claims are due within 14 days.", RULES),
    ("Hotels are repaid up to £110 a night.", RULES),
    ("The van was bought in 2019 for £14,000.", INSURER),
    ("The supplier promises 99.5% availability.", OUTAGE),
    ("The supplier's contract began on 1 January 2024.", OUTAGE),
    ("The supplier's service costs £900 a month.", OUTAGE),
    ("The supplier's contract renews on 1 November.", REVIEW),
    ("The supplier's contract can be ended with 60 days' notice.", REVIEW),
    ("The supplier keeps our data in Ireland.", REVIEW),
    ("Damp was found in the cellar.", "The damp was treated on 4 June, at a cost of £900."),
    ("The shop opens on 15 September.", "The roof was mended on 28 May. Priya will run the shop."),
]

if __name__ == "__main__":
    model = finish(ModelLoader().load(language_models.store().find(sys.argv[1]), load_settings())).model
    interview, checker = Interview(model, None, None), Checker(search_models().entailment)
    for name, pairs in (("changed", CHANGED), ("unchanged", UNCHANGED)):
        outdated = sum(is_outdated(*pair, interview, checker) for pair in pairs)
        print(
            f"{name}: {outdated} of {len(pairs)} outdated",
            *(f"{interview.outdated(*pair):+.1f}" for pair in pairs),
        )
