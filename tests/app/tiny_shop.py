"""A small catalogue of invented products, in the layout of WebShop's raw files."""

import json


def _product(asin, name, pricing, query, options=None, features=()):
    return {
        "asin": asin,
        "name": name,
        "full_description": "",
        "small_description": list(features),
        "pricing": pricing,
        "customization_options": {
            group: values and [{"value": value} for value in values] for group, values in options.items()
        }
        if options
        else "",
        "query": query,
        "product_category": f"Goods › {query}",
    }


PRODUCTS = [
    _product(
        "SHORTS",
        "Norrel Running Shorts",
        "$10.00 - $1,025.50",
        "shorts",
        {"Color": ["Black/White", " Navy [new] "], "Size": ["Small", "Large"], "Style": None},
        ["Quick drying cloth."],
    ),
    _product("KETTLE", "Tavi Steel Kettle", "$24.99", "kettles", {"Color": ["Red", "Blue"]}),
    _product("KETTLE2", "Orvo Steel Kettle, Gold Plated", "$400.00", "kettles"),
    _product("SOAP", "Pava Olive Soap", None, "soap", features=["Made by hand.", "Fragrance free."]),
    *(
        _product(f"LAMP{number}", f"Kelda Desk Lamp {number}", f"${number}9.00", "lamps")
        for number in range(8)
    ),
]

_WISHES = {
    "SHORTS": ("Find me quick drying shorts", ["quick drying"]),
    "KETTLE": ("Find me a cordless steel kettle", ["cordless"]),
    **{f"LAMP{number}": ("Find me a dimmable desk lamp", ["dimmable"]) for number in range(8)},
}


def write_shop(folder, products=PRODUCTS):
    folder.mkdir(parents=True, exist_ok=True)
    synthetic = {
        asin: {"attributes": attributes, "instruction": text, "instruction_attributes": attributes}
        for asin, (text, attributes) in _WISHES.items()
    }
    written = {
        "instruction": "i need soap.",
        "instruction_attributes": ["fragrance free"],
        "instruction_options": [],
    }
    files = {"items_shuffle": products, "items_ins_v2": synthetic, "items_human_ins": {"SOAP": [written]}}
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    return folder
