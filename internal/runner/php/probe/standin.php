<?php

// A script has handed PHP a stand-in, as in `php $(which phpunit)`. This puts in its place the program that was meant.

call_user_func(static function () {
    foreach (explode(PATH_SEPARATOR, getenv('PATH')) as $folder) {
        $path = $folder . DIRECTORY_SEPARATOR . basename($_SERVER['argv'][0]);
        if (strpos($path, getenv('FIXLOOP_RUN')) !== 0 && is_file($path) && is_executable($path)) {
            $_SERVER['PHP_SELF'] = $_SERVER['SCRIPT_NAME'] = $_SERVER['SCRIPT_FILENAME'] = $path;
            $_SERVER['argv'][0] = $GLOBALS['argv'][0] = $path;
            return;
        }
    }
});
