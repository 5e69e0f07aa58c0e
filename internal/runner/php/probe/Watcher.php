<?php

declare(strict_types=1);

namespace Fixloop;

/** An autoloader that loads nothing itself, and tells when a class is first needed. */
final class Watcher
{
    private const LOADER = [self::class, 'notice'];

    /** @var array<string, callable(): void> */
    private static array $awaited = [];

    /**
     * Calls one of the callbacks, once: that of the first class to be loaded.
     *
     * @param array<string, callable(): void> $callbacks by the name of a class
     */
    public static function await(array $callbacks): void
    {
        self::$awaited = $callbacks;
        self::goFirst();
    }

    public static function goFirst(): void
    {
        if (self::$awaited !== []) {
            spl_autoload_unregister(self::LOADER);
            spl_autoload_register(self::LOADER, true, true);
        }
    }

    public static function notice(string $class): void
    {
        // PHPUnit's phar includes its classes outright, and autoloads only a few parents.
        $callback = self::$awaited[defined('__PHPUNIT_PHAR__') ? Launcher::PHAR : $class] ?? null;
        if ($callback === null) {
            return;
        }
        self::$awaited = [];
        spl_autoload_unregister(self::LOADER);
        // PHP may skip a loader when the list changes under it, so finish its job here.
        spl_autoload_call($class);
        $callback();
    }

    /**
     * Returns the innermost call on the stack whose object is of a class.
     *
     * @return array{object?: object, args?: list<mixed>}
     */
    public static function callOn(string $class, ?string $method = null): array
    {
        foreach (debug_backtrace() as $call) {
            if (($call['object'] ?? null) instanceof $class && ($method ?? $call['function']) === $call['function']) {
                return $call;
            }
        }
        return [];
    }
}
