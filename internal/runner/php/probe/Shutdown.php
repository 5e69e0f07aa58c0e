<?php

declare(strict_types=1);

namespace Fixloop;

/**
 * Tells when a shutdown function calls exit, as a check after the tests does to fail the run.
 * PHP then skips the remaining ones, but still calls destructors.
 */
final class Shutdown
{
    /** A check may register itself anew so as to come last, which Symfony's does once. */
    private const ROUNDS = 3;

    private static self $watching;
    private int $rounds = 0;

    /** Must be called from a shutdown function. */
    public static function watch(): void
    {
        self::$watching = new self();
        self::$watching->queue();
    }

    public function __destruct()
    {
        if ($this->rounds <= self::ROUNDS) {
            Recorder::write('overruled');
        }
    }

    private function queue(): void
    {
        if ($this->rounds++ < self::ROUNDS) {
            register_shutdown_function(fn () => $this->queue());
        }
    }
}
