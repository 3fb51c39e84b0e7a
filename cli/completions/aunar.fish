aunar completion fish | source
