// Installs the hooks.

import { answerQuestions, reportClosedRoots, reportListeners, reportScriptedClicks } from './report.js';
import { followWork } from './work.js';
import { keepNames } from './wrap.js';

keepNames();
followWork();
reportListeners();
reportClosedRoots();
reportScriptedClicks();
answerQuestions();
