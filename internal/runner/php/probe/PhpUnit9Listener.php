<?php

declare(strict_types=1);

namespace Fixloop;

use PHPUnit\Framework\AssertionFailedError;
use PHPUnit\Framework\DataProviderTestSuite;
use PHPUnit\Framework\ErrorTestCase;
use PHPUnit\Framework\IncompleteTestCase;
use PHPUnit\Framework\SkippedTestCase;
use PHPUnit\Framework\Test;
use PHPUnit\Framework\TestCase;
use PHPUnit\Framework\TestListener;
use PHPUnit\Framework\TestResult;
use PHPUnit\Framework\TestSuite;
use PHPUnit\Framework\Warning;
use PHPUnit\Framework\WarningTestCase;
use PHPUnit\Runner\AfterLastTestHook;
use PHPUnit\Runner\BeforeFirstTestHook;
use PHPUnit\Runner\BeforeTestHook;
use PHPUnit\Runner\PhptTestCase;
use PHPUnit\Runner\TestSuiteSorter;
use PHPUnit\TextUI\TestRunner;
use PHPUnit\Util\ExcludeList;
use Throwable;

/** Records a run of PHPUnit 9. */
final class PhpUnit9Listener implements TestListener, BeforeFirstTestHook, BeforeTestHook, AfterLastTestHook
{
    /** @var list<TestSuite> */
    private array $suites = [];
    private ?TestSuite $stopped = null;
    private ?TestResult $result = null;
    private bool $inHook = false;
    private bool $failsOnWarning = false;

    public function __construct()
    {
        Launcher::restoreArguments();
        ExcludeList::addDirectory(__DIR__);
    }

    public function executeBeforeFirstTest(): void
    {
        [$suite, $arguments] = Watcher::callOn(TestRunner::class, 'run')['args'];
        if (Recorder::listing()) {
            Recorder::write('listed', ['tests' => $this->leaves($suite)]);
            exit(0);
        }
        $fails = fn (string $kind): bool => !empty($arguments['failOn' . ucfirst($kind)]);
        $this->failsOnWarning = $fails('warning');
        $random = $arguments['executionOrder'] === TestSuiteSorter::ORDER_RANDOMIZED;
        $policies = array_filter(['risky', 'warning', 'incomplete', 'skipped'], $fails);
        $config = $arguments['configurationObject'] ?? null;
        $configured = $config === null ? [] : [...$config->extensions()->asArray(), ...$config->listeners()->asArray()];
        Recorder::write('began', [
            'planned' => count($suite),
            'failOn' => [...$policies, ...($this->failsOnWarning ? ['phpunitWarning'] : [])],
            'checked' => count($arguments['extensions']) > 1 || $configured !== [],
            'seed' => $random ? (string) $arguments['randomOrderSeed'] : null,
        ]);
    }

    /**
     * An extension is told only names and messages, and a printer would displace the
     * user's. So with the first test this one finds the result on the stack, and listens to it.
     */
    public function executeBeforeTest(string $test): void
    {
        if ($this->result !== null) {
            return;
        }
        ['object' => $this->result, 'args' => [$first]] = Watcher::callOn(TestResult::class, 'startTest');
        $this->result->addListener($this);
        foreach (array_reverse(debug_backtrace()) as $call) {
            if (($call['class'] ?? '') === TestSuite::class && $call['function'] === 'run') {
                $this->startTestSuite($call['object']);
            }
        }
        $this->startTest($first);
    }

    public function executeAfterLastTest(): void
    {
        $result = $this->result ?? new TestResult();
        $passes = $this->failsOnWarning ? $result->wasSuccessful() : $result->wasSuccessfulIgnoringWarnings();
        Recorder::write('ended', [
            'exit' => $passes ? 0 : 1,
            'stopped' => $result->shouldStop(),
        ]);
    }

    public function startTestSuite(TestSuite $suite): void
    {
        $this->suites[] = $suite;
        $this->recordClass();
    }

    public function endTestSuite(TestSuite $suite): void
    {
        array_pop($this->suites);
        $this->recordClass();
    }

    public function startTest(Test $test): void
    {
        // A suite starts tests itself only to report on its hooks in their name.
        $callers = array_column(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 6), 'class');
        $this->inHook = $callers[array_search(TestResult::class, $callers, true) + 1] === TestSuite::class;
        if (!$this->inHook && !$this->isStandIn($test)) {
            Recorder::write('started', ['test' => $this->describe($test, end($this->suites))]);
        }
    }

    public function endTest(Test $test, float $time): void
    {
        if ($this->inHook || $this->isStandIn($test)) {
            return;
        }
        if ($test instanceof TestCase && $test->hasOutput()) {
            Recorder::write('printed', ['text' => $test->getActualOutput()]);
        }
        $assertions = method_exists($test, 'getNumAssertions') ? $test->getNumAssertions() : 0;
        Recorder::write('finished', ['seconds' => $time, 'assertions' => $assertions]);
    }

    public function addError(Test $test, Throwable $t, float $time): void
    {
        $this->fail('errored', $test, $t);
    }

    public function addFailure(Test $test, AssertionFailedError $e, float $time): void
    {
        $this->fail('failed', $test, $e);
    }

    public function addWarning(Test $test, Warning $e, float $time): void
    {
        $type = $this->isStandIn($test) ? 'issue' : 'outcome';
        Recorder::write($type, ['status' => 'warning', 'text' => $e->getMessage()]);
    }

    public function addIncompleteTest(Test $test, Throwable $t, float $time): void
    {
        $this->skip('incomplete', $t);
    }

    public function addSkippedTest(Test $test, Throwable $t, float $time): void
    {
        $this->skip('skipped', $t);
    }

    public function addRiskyTest(Test $test, Throwable $t, float $time): void
    {
        Recorder::write('outcome', ['status' => 'risky', 'text' => $t->getMessage()]);
    }

    private function fail(string $status, Test $test, Throwable $error): void
    {
        $suite = end($this->suites);
        if ($this->inHook) {
            // The hook before a class is reported as an error, the one after it as a failure.
            $this->stopped = $suite;
            Recorder::write('broken', [
                'test' => Describe::method($suite->getName()),
                'tests' => $status === 'errored' ? $this->leaves($suite) : [],
                'thrown' => Describe::thrown($error),
            ]);
        } elseif ($test instanceof ErrorTestCase) {
            Recorder::write('broken', ['test' => $this->describe($test, $suite), 'text' => $test->getMessage()]);
        } else {
            Recorder::write('outcome', ['status' => $status, 'thrown' => Describe::thrown($error)]);
        }
    }

    private function skip(string $status, Throwable $reason): void
    {
        $suite = end($this->suites);
        $outcome = ['status' => $status, 'text' => $reason->getMessage()];
        if (!$this->inHook) {
            Recorder::write('outcome', $outcome);
        } elseif ($this->stopped !== $suite) {
            $this->stopped = $suite;
            Recorder::write('bypassed', $outcome + ['tests' => $this->leaves($suite)]);
        }
    }

    private function recordClass(): void
    {
        $name = $this->suites ? end($this->suites)->getName() : '';
        Recorder::write('entered', ['test' => Describe::method(explode('::', $name)[0])]);
    }

    /** Says whether a test only carries a complaint about tests that could not be built. */
    private function isStandIn(Test $test): bool
    {
        return $test instanceof ErrorTestCase || $test instanceof WarningTestCase;
    }

    /** @return list<array<string, mixed>> */
    private function leaves(TestSuite $suite): array
    {
        $tests = [];
        foreach ($suite as $test) {
            array_push($tests, ...($test instanceof TestSuite ? $this->leaves($test) : [$this->describe($test, $suite)]));
        }
        return $tests;
    }

    /** @return array<string, mixed> */
    private function describe(Test $test, TestSuite $parent): array
    {
        if ($test instanceof PhptTestCase) {
            return ['file' => $test->getName(), 'method' => basename($test->getName())];
        }
        if (!$test instanceof TestCase) {
            return Describe::method(get_class($test), 'run');
        }
        if ($this->isStandIn($test) || $test instanceof SkippedTestCase || $test instanceof IncompleteTestCase) {
            return Describe::method(...explode('::', $parent->getName(), 2));
        }
        $needs = $parent instanceof DataProviderTestSuite ? $parent->requires() : $test->requires();
        return Describe::method(get_class($test), $test->getName(false)) + [
            'dataSet' => $test->getDataSetAsString(false),
            'needs' => array_values(array_map('strval', $needs)),
        ];
    }
}
