<?php

declare(strict_types=1);

namespace Fixloop;

use Codeception\Application;
use Composer\Autoload\ClassLoader;
use PHPUnit\Event\Facade;
use PHPUnit\TextUI\Application as PhpUnitApplication;
use PHPUnit\TextUI\CliArguments\Builder;
use PHPUnit\TextUI\Command;
use ReflectionClass;
use Symfony\Component\Console\ConsoleEvents;
use Symfony\Component\Console\Event\ConsoleErrorEvent;
use Symfony\Component\Console\Input\ArgvInput;
use Symfony\Component\EventDispatcher\EventDispatcher;

/** Joins a runner at the moment that it loads its main class, whatever script started it. */
final class Launcher
{
    public const PHAR = 'phar';

    /** @var list<string> */
    private static array $typed = [];

    /** @var array<string, mixed> how PHP was started, before any code could change that */
    private static array $start = [];

    public static function wait(): void
    {
        self::$start = ['argv' => $_SERVER['argv'] ?? [], 'dir' => getcwd(), 'env' => (object) getenv()];
        Watcher::await([
            Command::class => fn () => self::joinPhpUnit(),
            PhpUnitApplication::class => fn () => self::joinPhpUnit(),
            self::PHAR => fn () => empty($GLOBALS['execute']) ? null : self::joinPhpUnit(),
            Application::class => fn () => self::joinCodeception(),
        ]);
    }

    /** Gives the tests the arguments that the user typed, once the runner has read ours. */
    public static function restoreArguments(): void
    {
        $_SERVER['argv'] = self::$typed;
    }

    private static function joinPhpUnit(): void
    {
        self::launch('phpunit');
        $flags = Coverage::phpUnitFlags(self::$typed);
        if (class_exists(Facade::class)) {
            require_once __DIR__ . '/PhpUnitTracer.php';
            Facade::instance()->registerTracer(new PhpUnitTracer());
        } else {
            require_once __DIR__ . '/PhpUnit9Listener.php';
            $flags[] = '--extensions=' . PhpUnit9Listener::class;
        }
        self::addFlags(1, $flags);
        Watcher::await([Builder::class => fn () => self::restoreArguments()]);
    }

    private static function joinCodeception(): void
    {
        $command = self::commandPosition($_SERVER['argv']);
        if ($command === null || strpos('run', $_SERVER['argv'][$command]) !== 0) {
            return;
        }
        self::launch('codeception');
        require_once __DIR__ . '/CodeceptionScenario.php';
        require_once __DIR__ . '/CodeceptionExtension.php';
        $flags = Coverage::codeceptionFlags(self::$typed);
        self::addFlags($command + 1, ['--ext=' . CodeceptionExtension::class, ...$flags]);
        Watcher::await([ArgvInput::class => fn () => self::hearConsoleErrors()]);
    }

    /** @param list<string> $argv */
    private static function commandPosition(array $argv): ?int
    {
        foreach (array_slice($argv, 1, null, true) as $at => $word) {
            if ($word !== '' && $word[0] !== '-' && !in_array($argv[$at - 1], ['-c', '--config'], true)) {
                return $at;
            }
        }
        return null;
    }

    /** What ends Codeception's run early reaches no extension, only its console application. */
    private static function hearConsoleErrors(): void
    {
        $application = Watcher::callOn(Application::class)['object'] ?? null;
        if (!$application instanceof Application) {
            return;
        }
        $dispatcher = new EventDispatcher();
        $dispatcher->addListener(
            ConsoleEvents::ERROR,
            fn (ConsoleErrorEvent $event) => CodeceptionExtension::abort($event->getError())
        );
        $application->setDispatcher($dispatcher);
        // With a dispatcher, the console would take over the signals.
        $application->setSignalsToDispatchEvent();
    }

    /** @param list<string> $flags */
    private static function addFlags(int $at, array $flags): void
    {
        array_splice($_SERVER['argv'], $at, 0, $flags);
        if (Coverage::wanted()) {
            $_SERVER['argv'] = array_values(array_diff($_SERVER['argv'], ['--no-coverage']));
        }
    }

    private static function launch(string $runner): void
    {
        require_once __DIR__ . '/Recorder.php';
        require_once __DIR__ . '/Describe.php';
        require_once __DIR__ . '/Coverage.php';
        require_once __DIR__ . '/Environment.php';
        self::$typed = $_SERVER['argv'];
        $composer = class_exists(ClassLoader::class, false) ? new ReflectionClass(ClassLoader::class) : null;
        Recorder::open();
        Recorder::write('launched', self::$start + [
            'runner' => $runner,
            'interpreter' => self::interpreter(),
            'vendor' => $composer ? dirname((string) $composer->getFileName(), 2) : null,
        ]);
        Environment::withdraw();
    }

    /** @return list<string> PHP and, where the system tells, its own flags */
    private static function interpreter(): array
    {
        $words = is_readable('/proc/self/cmdline') ? (string) file_get_contents('/proc/self/cmdline') : '';
        return [PHP_BINARY, ...array_slice(explode("\0", $words), 1, -1 - count(self::$start['argv']))];
    }
}
