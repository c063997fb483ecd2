apt_install chromium-headless-shell
