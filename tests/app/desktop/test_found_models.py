from app.model_setup import language_models
from tests.app.other_programs import pull_with_ollama, user_home  # noqa: F401
from tests.tiny_models import write_tiny_model


def test_the_first_run_and_the_models_page_offer_other_programs_models(user_home, launch):  # noqa: F811
    blob = pull_with_ollama(user_home / ".ollama/models", "phi", "mini")
    write_tiny_model(user_home / ".lmstudio/models/maker/tiny/tiny.gguf")
    user = launch()
    user.click("Use phi-mini")
    user.see("Ready to answer")
    assert language_models.store().find("phi-mini").path == blob

    user.click("Models page")
    user.click("Add tiny")
    user.find("Remove tiny")
    user.until(lambda: "Already on this machine" not in user.text())
