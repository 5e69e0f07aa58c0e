<?php

declare(strict_types=1);

namespace Fixloop;

use Closure;
use Codeception\Configuration;
use Codeception\Event\FailEvent;
use Codeception\Event\PrintResultEvent;
use Codeception\Event\StepEvent;
use Codeception\Event\SuiteEvent;
use Codeception\Event\TestEvent;
use Codeception\Events;
use Codeception\Exception\ConditionalAssertionFailed;
use Codeception\Exception\TestParseException;
use Codeception\Step\Argument\PasswordArgument;
use Codeception\Suite;
use Codeception\Test\Cest;
use Codeception\Test\Descriptor;
use Codeception\Test\Gherkin;
use Codeception\Test\Interfaces\Dependent;
use Codeception\Test\Test;
use Codeception\Test\TestCaseWrapper;
use ParseError;
use Symfony\Component\EventDispatcher\EventSubscriberInterface;
use Throwable;

/** Records a run of Codeception 5. */
final class CodeceptionExtension implements EventSubscriberInterface
{
    private const FIRST = PHP_INT_MAX;
    private const LAST = PHP_INT_MIN;

    private string $suite = '';
    private ?Test $current = null;
    private ?Throwable $lastFailure = null;
    private bool $failed = false;

    /**
     * @param array<string, mixed> $config
     * @param array<string, mixed> $options
     */
    public function __construct(array $config, private array $options)
    {
        Launcher::restoreArguments();
    }

    /** @return array<string, array{string, int}> */
    public static function getSubscribedEvents(): array
    {
        if (Recorder::listing()) {
            return [
                Events::SUITE_BEFORE => ['listSuite', self::FIRST],
                Events::SUITE_AFTER => ['silence', self::FIRST],
                Events::RESULT_PRINT_AFTER => ['silence', self::FIRST],
            ];
        }
        return [
            Events::SUITE_BEFORE => ['beginSuite', self::FIRST],
            Events::TEST_START => ['start', self::FIRST],
            Events::STEP_BEFORE => ['hidePasswords', self::FIRST],
            Events::STEP_AFTER => ['checkStep', self::FIRST],
            Events::TEST_FAIL => ['fail', self::FIRST],
            Events::TEST_ERROR => ['fail', self::FIRST],
            Events::TEST_SKIPPED => ['mark', self::FIRST],
            Events::TEST_INCOMPLETE => ['mark', self::FIRST],
            Events::TEST_USELESS => ['mark', self::FIRST],
            Events::TEST_WARNING => ['mark', self::FIRST],
            Events::TEST_END => ['finish', self::LAST],
            Events::RESULT_PRINT_AFTER => ['end', self::FIRST],
        ];
    }

    /** Records the exception that ends the run. */
    public static function abort(Throwable $error): void
    {
        $record = ['thrown' => Describe::thrown($error)];
        // Codeception names the test file even if the error is in another that it loads.
        if ($error instanceof TestParseException && preg_match("/ '(.+)' on line/", $error->getMessage(), $named)) {
            try {
                $record['parses'] = (bool) token_get_all((string) file_get_contents($named[1]), TOKEN_PARSE);
            } catch (ParseError) {
                $record['parses'] = false;
            }
        }
        Recorder::write('aborted', $record);
    }

    public function listSuite(SuiteEvent $event): void
    {
        $suite = $event->getSuite();
        $this->suite = $this->suiteName($event);
        $tests = array_map(fn (Test $test): array => $this->describe($test), $suite->getTests());
        Recorder::write('listed', ['tests' => $tests]);
        // Codeception's own dry run takes one suite and no filter.
        Closure::bind(static fn (): array => $suite->tests = [], null, Suite::class)();
        $event->stopPropagation();
    }

    public function silence(SuiteEvent|PrintResultEvent $event): void
    {
        $event->stopPropagation();
    }

    public function beginSuite(SuiteEvent $event): void
    {
        $this->suite = $this->suiteName($event);
        Recorder::beforeExit(fn () => $this->recordScenario());
        Recorder::write('began', [
            'planned' => $event->getSuite()->getTestCount(),
            'checked' => $this->isExtended($event),
            'seed' => empty($event->getSettings()['shuffle']) ? null : (string) $this->options['seed'],
        ]);
    }

    public function start(TestEvent $event): void
    {
        $this->current = $event->getTest();
        $this->failed = false;
        Recorder::write('started', ['test' => $this->describe($this->current)]);
    }

    public function hidePasswords(StepEvent $event): void
    {
        foreach ($event->getStep()->getArguments() as $argument) {
            $values = [$argument];
            array_walk_recursive($values, static function (mixed $value): void {
                if ($value instanceof PasswordArgument) {
                    Recorder::write('secret', ['text' => (string) $value]);
                }
            });
        }
    }

    /** A failed canSee goes on the list of failures with no event. Only a test's last is thrown again. */
    public function checkStep(StepEvent $event): void
    {
        $failures = $event->getStep()->hasFailed() ? $this->current?->getResultAggregator()->failures() : [];
        $last = $failures ? $failures[array_key_last($failures)] : null;
        if ($last?->getFail() instanceof ConditionalAssertionFailed) {
            $this->fail($last, Events::TEST_FAIL);
        }
    }

    public function fail(FailEvent $event, string $name): void
    {
        $error = $event->getFail();
        $this->failed = true;
        if ($error instanceof ConditionalAssertionFailed) {
            if ($error === $this->lastFailure) {
                return;
            }
            $this->lastFailure = $error;
            $error = $error->getPrevious() ?? $error;
        }
        $status = $name === Events::TEST_FAIL ? 'failed' : 'errored';
        Recorder::write('outcome', ['status' => $status, 'thrown' => Describe::thrown($error)]);
    }

    public function mark(FailEvent $event, string $name): void
    {
        $status = match ($name) {
            Events::TEST_SKIPPED => 'skipped',
            Events::TEST_INCOMPLETE => 'incomplete',
            Events::TEST_USELESS => 'risky',
            default => 'warned',
        };
        Recorder::write('outcome', ['status' => $status, 'text' => $event->getFail()->getMessage()]);
    }

    public function finish(TestEvent $event): void
    {
        if ($this->failed) {
            $this->recordScenario();
        }
        $this->current = null;
        Recorder::write('finished', [
            'seconds' => $event->getTime(),
            'assertions' => $event->getTest()->numberOfAssertionsPerformed(),
        ]);
    }

    public function end(PrintResultEvent $event): void
    {
        $report = (string) ($this->options['coverage-xml'] ?? '');
        if ($report !== '' && Coverage::wanted()) {
            Recorder::write('covering', ['file' => codecept_is_path_absolute($report) ? $report : codecept_output_dir($report)]);
        }
        Recorder::write('ended', [
            'exit' => $event->getResult()->wasSuccessfulIgnoringWarnings() ? 0 : 1,
            'stopped' => $event->getResult()->shouldStop(),
        ]);
    }

    /** Says whether an extension is enabled that is neither this one nor one of Codeception's own. */
    private function isExtended(SuiteEvent $event): bool
    {
        $enabled = [...Configuration::config()['extensions']['enabled'], ...$event->getSettings()['extensions']['enabled'] ?? []];
        $nameOf = fn (string|array $entry): string => is_array($entry) ? (string) key($entry) : $entry;
        $names = array_map($nameOf, $enabled);
        return preg_grep('/^\\\\?(Codeception\\\\Extension|Fixloop)\\\\/', $names, PREG_GREP_INVERT) !== [];
    }

    private function recordScenario(): void
    {
        if ($this->current === null) {
            return;
        }
        if ($this->current instanceof TestCaseWrapper) {
            $case = $this->current->getTestCase();
            Recorder::write('printed', ['text' => method_exists($case, 'output') ? $case->output() : $case->getActualOutput()]);
        }
        Recorder::write('scenario', [
            'steps' => CodeceptionScenario::steps($this->current),
            'artifacts' => (object) array_filter($this->current->getMetadata()->getReports(), 'is_string'),
        ]);
    }

    /** Returns the name that `codecept run` takes, which has neither the namespace nor the environment. */
    private function suiteName(SuiteEvent $event): string
    {
        $namespace = $event->getSettings()['namespace'] ?? '';
        return substr($event->getSuite()->getBaseName(), $namespace ? strlen($namespace) + 1 : 0);
    }

    /** @return array<string, mixed> */
    private function describe(Test $test): array
    {
        $about = $test->getMetadata();
        $identity = match (true) {
            $test instanceof TestCaseWrapper => Describe::method($test->getTestCase()::class, $about->getName()),
            $test instanceof Cest => Describe::method($test->getTestInstance()::class, $about->getName()),
            default => [
                'method' => $about->getName(),
                'signature' => $test->getSignature(),
                'file' => (string) realpath($about->getFilename()),
                'line' => $test instanceof Gherkin ? $test->getScenarioNode()->getLine() : 0,
            ],
        };
        return $identity + [
            'dataSet' => Descriptor::getTestDataSetIndex($test),
            'needs' => $test instanceof Dependent ? array_values($test->fetchDependencies()) : [],
            'suite' => $this->suite,
            'env' => (string) $about->getCurrent('env'),
            'project' => (string) realpath(Configuration::projectDir()),
        ];
    }
}
