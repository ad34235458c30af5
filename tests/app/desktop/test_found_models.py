from app.model_setup import language_models
from tests.app.other_programs import pull_with_ollama, user_home  # noqa: F401
from tests.tiny_models import write_tiny_model


def test_the_first_run_and_the_models_page_offer_other_programs_models(user_home, launch):  # noqa: F811
    blob = pull_with_ollama(user_home / ".ollama/models", "phi", "mini")
    write_tiny_model(user_home / ".lmstudio/models/maker/tiny/tiny.gguf")
    user = launch()
    user.click("Use phi-mini")
    user.see("phi-mini is installed, but will not be the default")
    assert language_models.store().find("phi-mini").path == blob and not language_models.default_model()

    user.click("Models page")
    user.see("Trial not passed")
    user.click("Use phi-mini")
    user.click("Use it anyway")
    user.until(lambda: language_models.default_model() == "phi-mini")
    user.click("Add tiny")
    user.find("Remove tiny")
    user.until(lambda: "Already on this machine" not in user.text())
