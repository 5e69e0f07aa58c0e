<?php

// PHP runs this file ahead of every script of the command, on any version of PHP.

if (getenv('FIXLOOP_RUN') && strpos($_SERVER['SCRIPT_FILENAME'], getenv('FIXLOOP_RUN') . '/') === 0) {
    require_once __DIR__ . '/standin.php';
}

if (
    PHP_SAPI === 'cli'
    && PHP_VERSION_ID >= 70400
    && in_array(getenv('FIXLOOP_INSIDE'), array(false, 'shim'), true)
    && getenv('FIXLOOP_RUN')
    && strpos(__DIR__, getenv('FIXLOOP_RUN') . DIRECTORY_SEPARATOR) === 0
) {
    require_once __DIR__ . '/Watcher.php';
    require_once __DIR__ . '/Launcher.php';
    require_once __DIR__ . '/composer.php';
    Fixloop\Launcher::wait();
}

// The auto_prepend_file that this one displaced.
if (get_cfg_var('fixloop.displaced')) {
    require_once get_cfg_var('fixloop.displaced');
}

if (in_array(__DIR__ . '/standin.php', get_included_files(), true)) {
    require $_SERVER['SCRIPT_FILENAME'];
    exit;
}
