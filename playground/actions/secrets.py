from playground.models.secrets import Secret


def store_secret(value: str) -> Secret:
    return Secret.objects.create(ciphertext=Secret.encrypt(value))


def replace_secret(secret: Secret, value: str) -> None:
    secret.ciphertext = Secret.encrypt(value)
    secret.save(update_fields=["ciphertext"])
