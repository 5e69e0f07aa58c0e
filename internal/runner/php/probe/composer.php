<?php

declare(strict_types=1);

namespace Composer\Autoload;

use Fixloop\Watcher;

/**
 * Composer's loader puts itself first, where it would hide every class from the
 * watcher. It calls this function by its bare name, so PHP finds this one.
 * Loading the project's autoloader early instead would run its files before the
 * runner has defined the constants that some of them look for.
 */
function spl_autoload_register(callable $loader, bool $throw = true, bool $prepend = false): bool
{
    $registered = \spl_autoload_register($loader, $throw, $prepend);
    Watcher::goFirst();
    return $registered;
}
