# shellcheck shell=bash
# Codeception and PHPUnit 10 to 13 are not packaged; their recorded runs are replayed.
apt_install php-cli php-mbstring php-xml php-pcov phpunit composer php-codesniffer phpmd

# Neither Debian nor conda-forge has a type checker for PHP. These two check syntax,
# style and undefined names, and the live tests run the probes under strict_types.
phpcs -q --standard=internal/runner/php/phpcs.xml
phpmd internal/runner/php/probe text internal/runner/php/phpmd.xml
