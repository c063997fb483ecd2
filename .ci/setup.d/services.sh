# The tests start and stop their own servers, so only the programs are needed.
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || apt_install postgresql
command -v redis-server >/dev/null || apt_install redis-server
[[ -x /usr/sbin/nginx ]] || apt_install nginx-light
