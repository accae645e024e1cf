# Starts Debian's PostgreSQL and MariaDB, and conda-forge's MySQL, on loopback until the shell exits, and exports their URLs.
# Each offers TLS, with a certificate under the root XMLDEF_TLS_ROOT. It needs root.
source "$(dirname "${BASH_SOURCE[0]}")/rigs.sh"
install_debian pg_ctlcluster postgresql
install_debian openssl openssl
install_debian mariadb-install-db mariadb-server
mysql_bin=$rigs/mysql/bin
[ -x "$mysql_bin/mysqld" ] || micromamba create -q -y -p "$rigs/mysql" -c conda-forge mysql-server=9.6.0 mysql-client=9.6.0

databases=$(mktemp -d)
chmod 755 "$databases"
install -d -o postgres "$databases/postgres"
install -d -o mysql "$databases/mariadb"
mkdir "$databases/mysql"
postgres_bin=$(dirname "$(ls /usr/lib/postgresql/*/bin/initdb | tail -1)")
as_postgres() { (cd / && runuser -u postgres -- "$postgres_bin/$1" -D "$databases/postgres/data" "${@:2}" >/dev/null); }

stop_databases() {
    as_postgres pg_ctl -m immediate stop
    kill -9 "$mariadb_pid" "$mysql_pid"
    rm -rf "$databases"
}

new_certificate() {
    openssl req -x509 -newkey rsa:2048 -nodes -days 2 -keyout "$databases/$1.key" -out "$databases/$1.pem" "${@:2}" 2>/dev/null
}
export XMLDEF_TLS_ROOT=$databases/root.pem
new_certificate root -subj "/CN=Test root"
new_certificate server -subj /CN=127.0.0.1 -CA "$XMLDEF_TLS_ROOT" -CAkey "$databases/root.key" \
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE
install -o postgres -m 600 "$databases/server.key" "$databases/postgres"
install -o mysql -m 600 "$databases/server.key" "$databases/mariadb"

as_postgres initdb -A trust -E UTF8 --no-sync
postgres_tls="-c ssl=on -c ssl_cert_file=$databases/server.pem -c ssl_key_file=$databases/postgres/server.key"
as_postgres pg_ctl -o "-h 127.0.0.1 -p 55432 -k $databases/postgres $postgres_tls" -l "$databases/postgres/log" -w start

mariadb_options=(--no-defaults --user=mysql "--datadir=$databases/mariadb/data")
mariadb-install-db "${mariadb_options[@]}" --auth-root-authentication-method=normal >/dev/null
/usr/sbin/mariadbd "${mariadb_options[@]}" "--socket=$databases/mariadb/socket" --bind-address=127.0.0.1 --port=53306 \
    "--ssl-cert=$databases/server.pem" "--ssl-key=$databases/mariadb/server.key" >"$databases/mariadb/log" 2>&1 &
mariadb_pid=$!

mysql_options=(--no-defaults --user=root "--datadir=$databases/mysql/data")
"$mysql_bin/mysqld" "${mysql_options[@]}" --initialize-insecure >"$databases/mysql/log" 2>&1
"$mysql_bin/mysqld" "${mysql_options[@]}" "--socket=$databases/mysql/socket" --bind-address=127.0.0.1 --port=33761 \
    "--ssl-cert=$databases/server.pem" "--ssl-key=$databases/server.key" --mysqlx=OFF --skip-log-bin \
    >>"$databases/mysql/log" 2>&1 &
mysql_pid=$!

trap stop_databases EXIT
"$mysql_bin/mysqladmin" --no-defaults --user=root "--socket=$databases/mysql/socket" --wait=30 --silent ping >/dev/null
mariadb-admin --no-defaults "--socket=$databases/mariadb/socket" --wait=30 --silent ping >/dev/null

export XMLDEF_POSTGRES=postgres://postgres@127.0.0.1:55432/postgres
export XMLDEF_MARIADB=mysql://root@127.0.0.1:53306/mysql
export XMLDEF_MYSQL=mysql://root@127.0.0.1:33761/mysql
