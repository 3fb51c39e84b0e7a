eval "$(aunar completion bash)"
