from tests.model_files import complex_model, fixtures, monomer, save  # noqa: F401
